/* Where a range's time went: a table of methods, and a flame graph. */
#include "ui/parts.h"
#include "ui/style.h"
#include "ui/widgets.h"

static const char *const HEADINGS[RR_ORDERS] = {"Method", "Calls", "Total", "Self", "Median", "Slowest"};

static rr_rect cell_of(const rr_ui *ui, rr_rect line, rr_order_by column) {
    int width = RR_MIN(rr_px(ui, 74), line.w / 8),
        name_width = line.w - (RR_ORDERS - 1) * width - rr_px(ui, 8);
    if (column == RR_BY_NAME) return (rr_rect){line.x, line.y, name_width, line.h};
    return (rr_rect){line.x + name_width + ((int)column - 1) * width, line.y, width, line.h};
}

static void draw_headings(rr_ui *ui, rr_rect line) {
    for (rr_order_by column = 0; column < RR_ORDERS; column++) {
        rr_rect cell = cell_of(ui, line, column);
        bool lit = rr_add_target(ui, cell, RR_DO_SORT, column) || column == ui->order;
        rr_bytes text = rr_bytes_of(HEADINGS[column]);
        int width = rr_font_width(ui->font, RR_FONT_BOLD, text), middle = cell.y + cell.h / 2;
        int x = column == RR_BY_NAME ? cell.x + rr_px(ui, 16) : cell.x + cell.w - width;
        rr_font_draw(ui->font, &ui->list, RR_FONT_BOLD, x, middle, text,
                     lit ? ui->theme->text : ui->theme->muted);
        if (column == ui->order)
            rr_font_symbol(ui->font, &ui->list,
                           ui->reversed == (column == RR_BY_NAME) ? RR_SYMBOL_DOWN : RR_SYMBOL_UP,
                           x - rr_px(ui, 9), middle, ui->theme->accent);
    }
}

static void draw_method(rr_ui *ui, rr_rect line, uint32_t name) {
    const rr_range_profile *profile = ui->profile;
    if (rr_add_target(ui, line, RR_DO_PICK_METHOD, name)) {
        rr_fill(ui, line, ui->theme->raised);
        rr_describe_name(ui, &ui->tip, name);
        rr_buffer_string(&ui->tip, "\nClick to go to its slowest call");
    }
    rr_draw_named_line(ui, cell_of(ui, line, RR_BY_NAME), name);
    for (rr_order_by column = RR_BY_CALLS; column < RR_ORDERS; column++) {
        rr_rect cell = cell_of(ui, line, column);
        int64_t figure = rr_range_profile_figure(profile, name, column);
        rr_print_right(
            ui, cell.x + cell.w, cell.y + cell.h / 2,
            column == ui->order ? ui->theme->text : ui->theme->muted,
            (column == RR_BY_CALLS ? rr_text_count((uint64_t)figure) : rr_text_duration(figure)).text);
    }
}

static void draw_table(rr_ui *ui, rr_rect area) {
    rr_range_profile *profile = ui->profile;
    if (!ui->sorted) rr_range_profile_sort(profile, ui->order, ui->reversed);
    ui->sorted = true;
    rr_rect line = {area.x, area.y, area.w, rr_line_height(ui)};
    draw_headings(ui, line);
    area = (rr_rect){area.x, area.y + line.h, area.w, area.h - line.h};
    rr_rect before = rr_clip(ui, area);
    int top = rr_scrolling(ui, RR_IN_TABLE, area);
    for (size_t i = (size_t)((area.y - top) / line.h); i < profile->methods.count; i++) {
        line.y = top + (int)i * line.h;
        if (line.y >= area.y + area.h) break;
        draw_method(ui, line, profile->methods.items[i]);
    }
    rr_scrolled(ui, RR_IN_TABLE, area, top + (int64_t)profile->methods.count * line.h);
    ui->list.clip = before;
}

static void draw_path(rr_ui *ui, rr_rect box, uint32_t number) {
    const rr_path *path = &ui->profile->paths.items[number];
    if (rr_rect_overlap(box, ui->list.clip).h == 0) return;
    rr_rect bar = {box.x, box.y, RR_MAX(box.w - 1, 1), box.h - 1};
    rr_draw_bar(ui, bar, path->name);
    if (!rr_add_target(ui, box, RR_DO_FOCUS_PATH, number)) return;
    rr_outline(ui, bar, 1, ui->theme->text);
    rr_describe_name(ui, &ui->tip, path->name);
    rr_buffer_printf(&ui->tip, "\nTotal\t%s, %.1f%%\nCalls\t%s", rr_text_duration(path->total_ns).text,
                     100.0 * (double)path->total_ns / (double)RR_MAX(ui->profile->paths.items[0].total_ns, 1),
                     rr_text_count(path->calls).text);
}

/* Callers are above their callees, as in the lanes. It keeps a stack of its own, as a trace's can be deep. */
static void draw_flame(rr_ui *ui, rr_rect area) {
    typedef struct {
        uint32_t next;
        double x;
    } level;
    const rr_path *paths = ui->profile->paths.items;
    int row = rr_px(ui, 18);
    if (ui->focus)
        rr_button(ui, area.x, area.y + row / 2 + 1, "Show all callers", false, RR_DO_FOCUS_PATH, 0);
    else
        rr_print_fitted(ui, (rr_rect){area.x, area.y, area.w, rr_line_height(ui)}, RR_FONT_BOLD,
                        ui->theme->muted, rr_bytes_of("Flame graph"), false);
    area = (rr_rect){area.x, area.y + rr_px(ui, 22), area.w, area.h - rr_px(ui, 22)};
    rr_rect before = rr_clip(ui, area);
    int top = rr_scrolling(ui, RR_IN_FLAME, area), width = area.w - rr_px(ui, 6), first = top;
    double pixels_per_ns = width / (double)RR_MAX(paths[ui->focus].total_ns, 1);
    if (ui->focus) draw_path(ui, (rr_rect){area.x, top, width, row}, ui->focus);
    if (ui->focus) first += row;
    RR_ARRAY(level) levels = {0};
    size_t deepest = 0;
    for (*RR_PUSH(levels) = (level){paths[ui->focus].child, area.x}; levels.count > 0;) {
        level *at = &levels.items[levels.count - 1];
        uint32_t number = at->next;
        double x = at->x, size = (double)paths[number].total_ns * pixels_per_ns;
        if (!number || size < 1) {
            levels.count--;
            continue;
        }
        *at = (level){paths[number].sibling, x + size};
        draw_path(ui, (rr_rect){(int)x, first + (int)(levels.count - 1) * row, (int)(x + size) - (int)x, row},
                  number);
        deepest = RR_MAX(deepest, levels.count);
        *RR_PUSH(levels) = (level){paths[number].child, x};
    }
    free(levels.items);
    rr_scrolled(ui, RR_IN_FLAME, area, first + (int64_t)deepest * row);
    ui->list.clip = before;
}

void rr_draw_range_panel(rr_ui *ui, rr_rect rect) {
    if (!rr_task_done(ui->profile)) {
        rr_draw_progress(ui, (rr_rect){rect.x, rect.y, rect.w, rr_line_height(ui)}, ui->profile->task.doing,
                         atomic_load(&ui->profile->task.progress));
        return;
    }
    if (ui->profile->methods.count == 0) {
        rr_print(ui, rect.x, rect.y + rr_line_height(ui) / 2, ui->theme->muted, "No traced call ran then.");
        return;
    }
    int split = RR_MIN(rect.w * 3 / 5, rr_px(ui, 700)), gap = rr_px(ui, 16);
    draw_table(ui, (rr_rect){rect.x, rect.y, split, rect.h});
    draw_flame(ui, (rr_rect){rect.x + split + gap, rect.y, rect.w - split - gap, rect.h});
}
