#include "ui/parts/range_panel.h"

#include "ui/model/facts.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

static const char *const HEADINGS[RR_ORDERS] = {"Method", "Calls", "Total", "Self", "Median", "Slowest"};

static rr_rect cell_of(const rr_screen *screen, rr_rect line, rr_order_by column) {
    int width = RR_MIN(rr_px(screen, 74), line.w / 8),
        name_width = line.w - (RR_ORDERS - 1) * width - rr_px(screen, 8);
    if (column == RR_BY_NAME) return (rr_rect){line.x, line.y, name_width, line.h};
    return (rr_rect){line.x + name_width + ((int)column - 1) * width, line.y, width, line.h};
}

static void draw_headings(rr_screen *screen, rr_range_panel *panel, rr_rect line) {
    for (rr_order_by column = 0; column < RR_ORDERS; column++) {
        rr_rect cell = cell_of(screen, line, column);
        bool lit = rr_add_target(screen, cell, RR_DO_SORT, column) || column == panel->order;
        rr_bytes text = rr_bytes_of(HEADINGS[column]);
        int width = rr_font_width(screen->font, RR_FONT_BOLD, text), middle = cell.y + cell.h / 2;
        int x = column == RR_BY_NAME ? cell.x + rr_px(screen, 16) : cell.x + cell.w - width;
        rr_font_draw(screen->font, &screen->list, RR_FONT_BOLD, x, middle, text,
                     lit ? screen->theme->text : screen->theme->muted);
        if (column == panel->order)
            rr_font_symbol(screen->font, &screen->list,
                           panel->reversed == (column == RR_BY_NAME) ? RR_SYMBOL_DOWN : RR_SYMBOL_UP,
                           x - rr_px(screen, 9), middle, screen->theme->accent);
    }
}

static void draw_method(rr_screen *screen, rr_range_panel *panel, rr_rect line, uint32_t name) {
    const rr_range_profile *profile = panel->measure->profile;
    if (rr_add_target(screen, line, RR_DO_PICK_METHOD, name)) {
        rr_fill(screen, line, screen->theme->raised);
        rr_describe_name(&screen->tip, panel->trace, name);
        rr_buffer_string(&screen->tip, "\nClick to go to its slowest call");
    }
    rr_draw_named_line(screen, panel->styles, cell_of(screen, line, RR_BY_NAME), name);
    for (rr_order_by column = RR_BY_CALLS; column < RR_ORDERS; column++) {
        rr_rect cell = cell_of(screen, line, column);
        int64_t figure = rr_range_profile_figure(profile, name, column);
        rr_print_right(
            screen, cell.x + cell.w, cell.y + cell.h / 2,
            column == panel->order ? screen->theme->text : screen->theme->muted,
            (column == RR_BY_CALLS ? rr_text_count((uint64_t)figure) : rr_text_duration(figure)).text);
    }
}

static void draw_table(rr_screen *screen, rr_range_panel *panel, rr_rect area) {
    rr_range_profile *profile = panel->measure->profile;
    if (!panel->sorted) rr_range_profile_sort(profile, panel->order, panel->reversed);
    panel->sorted = true;
    rr_rect line = {area.x, area.y, area.w, rr_line_height(screen)};
    draw_headings(screen, panel, line);
    area = (rr_rect){area.x, area.y + line.h, area.w, area.h - line.h};
    rr_rect before = rr_clip(screen, area);
    int top = rr_scrolling(screen, &panel->table_scroll, area);
    for (size_t i = (size_t)((area.y - top) / line.h); i < profile->methods.count; i++) {
        line.y = top + (int)i * line.h;
        if (line.y >= area.y + area.h) break;
        draw_method(screen, panel, line, profile->methods.items[i]);
    }
    rr_scrolled(screen, &panel->table_scroll, area, top + (int64_t)profile->methods.count * line.h);
    screen->list.clip = before;
}

static void draw_path(rr_screen *screen, rr_range_panel *panel, rr_rect box, uint32_t number) {
    const rr_path *path = &panel->measure->profile->paths.items[number];
    if (rr_rect_overlap(box, screen->list.clip).h == 0) return;
    rr_rect bar = {box.x, box.y, RR_MAX(box.w - 1, 1), box.h - 1};
    rr_draw_bar(screen, panel->styles, bar, path->name);
    if (!rr_add_target(screen, box, RR_DO_FOCUS_PATH, number)) return;
    rr_outline(screen, bar, 1, screen->theme->text);
    rr_describe_name(&screen->tip, panel->trace, path->name);
    rr_buffer_printf(&screen->tip, "\nTotal\t%s, %.1f%%\nCalls\t%s", rr_text_duration(path->total_ns).text,
                     100.0 * (double)path->total_ns /
                         (double)RR_MAX(panel->measure->profile->paths.items[0].total_ns, 1),
                     rr_text_count(path->calls).text);
}

/* Callers are above their callees, as in the lanes. It keeps a stack of its own, as a trace's can be deep. */
static void draw_flame(rr_screen *screen, rr_range_panel *panel, rr_rect area) {
    typedef struct {
        uint32_t next;
        double x;
    } flame_level;
    const rr_path *paths = panel->measure->profile->paths.items;
    int row = rr_px(screen, 18);
    if (panel->focus)
        rr_button(screen, area.x, area.y + row / 2 + 1, "Show all callers", false, RR_DO_FOCUS_PATH, 0);
    else
        rr_print_fitted(screen, (rr_rect){area.x, area.y, area.w, rr_line_height(screen)}, RR_FONT_BOLD,
                        screen->theme->muted, rr_bytes_of("Flame graph"), false);
    area = (rr_rect){area.x, area.y + rr_px(screen, 22), area.w, area.h - rr_px(screen, 22)};
    rr_rect before = rr_clip(screen, area);
    int top = rr_scrolling(screen, &panel->flame_scroll, area), width = area.w - rr_px(screen, 6),
        first = top;
    double pixels_per_ns = width / (double)RR_MAX(paths[panel->focus].total_ns, 1);
    if (panel->focus) draw_path(screen, panel, (rr_rect){area.x, top, width, row}, panel->focus);
    if (panel->focus) first += row;
    RR_ARRAY(flame_level) levels = {0};
    size_t deepest = 0;
    for (*RR_PUSH(levels) = (flame_level){paths[panel->focus].child, area.x}; levels.count > 0;) {
        flame_level *at = &levels.items[levels.count - 1];
        uint32_t number = at->next;
        double x = at->x, size = (double)paths[number].total_ns * pixels_per_ns;
        if (!number || size < 1) {
            levels.count--;
            continue;
        }
        *at = (flame_level){paths[number].sibling, x + size};
        draw_path(screen, panel,
                  (rr_rect){(int)x, first + (int)(levels.count - 1) * row, (int)(x + size) - (int)x, row},
                  number);
        deepest = RR_MAX(deepest, levels.count);
        *RR_PUSH(levels) = (flame_level){paths[number].child, x};
    }
    free(levels.items);
    rr_scrolled(screen, &panel->flame_scroll, area, first + (int64_t)deepest * row);
    screen->list.clip = before;
}

static void follow_profile(rr_range_panel *panel) {
    if (panel->shown == panel->measure->changes) return;
    panel->shown = panel->measure->changes;
    panel->sorted = false;
    panel->focus = 0;
    panel->table_scroll = panel->flame_scroll = 0;
}

void rr_range_panel_sort(rr_range_panel *panel, rr_order_by column) {
    panel->reversed = panel->order == column && !panel->reversed;
    panel->order = column;
    panel->sorted = false;
    panel->table_scroll = 0;
}

void rr_range_panel_focus(rr_range_panel *panel, size_t path) {
    follow_profile(panel);
    if (rr_task_done(panel->measure->profile) && path < panel->measure->profile->paths.count)
        panel->focus = (uint32_t)path;
    panel->flame_scroll = 0;
}

void rr_draw_range_panel(rr_screen *screen, rr_range_panel *panel, rr_rect rect) {
    follow_profile(panel);
    if (!rr_task_done(panel->measure->profile)) {
        rr_draw_progress(screen, (rr_rect){rect.x, rect.y, rect.w, rr_line_height(screen)},
                         panel->measure->profile->task.doing,
                         atomic_load(&panel->measure->profile->task.progress));
        return;
    }
    if (panel->measure->profile->methods.count == 0) {
        rr_print(screen, rect.x, rect.y + rr_line_height(screen) / 2, screen->theme->muted,
                 "No traced call ran then.");
        return;
    }
    int split = RR_MIN(rect.w * 3 / 5, rr_px(screen, 700)), gap = rr_px(screen, 16);
    draw_table(screen, panel, (rr_rect){rect.x, rect.y, split, rect.h});
    draw_flame(screen, panel, (rr_rect){rect.x + split + gap, rect.y, rect.w - split - gap, rect.h});
}
