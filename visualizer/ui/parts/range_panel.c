#include "ui/parts/range_panel.h"

#include <stdio.h>

#include "ui/model/facts.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"
#include "work/search.h"

static const struct {
    const char *button, *tip, *none;
    const char *headings[RR_ORDERS]; /* NULL past its last column */
} SOURCES[RR_PROFILE_SOURCES] = {
    [RR_OF_CALLS] = {"Calls",
                     "Add up the exact calls (f)",
                     "No traced call ran then.",
                     {"Method", "Calls", "Total", "Self", "Median", "Slowest"}},
    [RR_OF_SAMPLES] = {"Samples",
                       "Add up the samples, whose times are estimates (f)",
                       "No sample was taken then.",
                       {"Sampled frame", "Samples", "Total", "Self"}},
    [RR_OF_ALLOCATIONS] = {"Allocations",
                           "Size by the bytes that were allocated (f)",
                           "No allocation was recorded then.",
                           {"Allocated in", "Objects", "Total", "Self"}},
};

static rr_profile_source source_of(const rr_range_panel *panel) {
    return panel->measure->profile->options.source;
}

static rr_order_by columns_of(const rr_range_panel *panel) {
    return SOURCES[source_of(panel)].headings[RR_BY_MEDIAN] ? RR_ORDERS : RR_BY_MEDIAN;
}

static rr_short_text marked(bool estimate, rr_short_text figure) {
    rr_short_text text;
    snprintf(text.text, sizeof text.text, "%s%.30s", estimate ? "~" : "", figure.text);
    return text;
}

static rr_short_text text_of_amount(const rr_range_panel *panel, int64_t amount) {
    const rr_estimates *estimates = &panel->measure->profile->estimates;
    return marked(estimates->rows && !estimates->exact && amount, source_of(panel) == RR_OF_ALLOCATIONS
                                                                      ? rr_text_bytes((uint64_t)amount)
                                                                      : rr_text_duration(amount));
}

static rr_short_text text_of_count(const rr_range_panel *panel, uint64_t count) {
    return marked(source_of(panel) == RR_OF_ALLOCATIONS && !panel->measure->profile->estimates.exact,
                  rr_text_count(count));
}

static rr_rect cell_of(const rr_screen *screen, const rr_range_panel *panel, rr_rect line,
                       rr_order_by column) {
    int width = RR_MIN(rr_px(screen, 74), line.w / 8),
        name_width = line.w - ((int)columns_of(panel) - 1) * width - rr_px(screen, 8);
    if (column == RR_BY_NAME) return (rr_rect){line.x, line.y, name_width, line.h};
    return (rr_rect){line.x + name_width + ((int)column - 1) * width, line.y, width, line.h};
}

static void draw_headings(rr_screen *screen, rr_range_panel *panel, rr_rect line) {
    for (rr_order_by column = 0; column < columns_of(panel); column++) {
        rr_rect cell = cell_of(screen, panel, line, column);
        bool lit = rr_add_target(screen, cell, RR_DO_SORT, column) || column == panel->order;
        rr_bytes text = rr_bytes_of(SOURCES[source_of(panel)].headings[column]);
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
        rr_buffer_string(&screen->tip, profile->estimates.rows ? "\nClick to find it"
                                                               : "\nClick to go to its slowest call");
    }
    rr_draw_named_line(screen, panel->styles, cell_of(screen, panel, line, RR_BY_NAME), name);
    for (rr_order_by column = RR_BY_CALLS; column < columns_of(panel); column++) {
        rr_rect cell = cell_of(screen, panel, line, column);
        int64_t figure = rr_range_profile_figure(profile, name, column);
        rr_print_right(
            screen, cell.x + cell.w, cell.y + cell.h / 2,
            column == panel->order ? screen->theme->text : screen->theme->muted,
            (column == RR_BY_CALLS ? text_of_count(panel, (uint64_t)figure) : text_of_amount(panel, figure))
                .text);
    }
}

static void list_rows(rr_range_panel *panel) {
    rr_range_profile *profile = panel->measure->profile;
    const char *searched = rr_buffer_terminated(&panel->styles->searched);
    if (panel->sorted && strcmp(searched, rr_buffer_terminated(&panel->searched)) == 0) return;
    if (panel->order >= columns_of(panel)) panel->order = RR_BY_SELF;
    if (!panel->sorted) rr_range_profile_sort(profile, panel->order, panel->reversed);
    panel->sorted = true;
    panel->searched.size = panel->rows.count = 0;
    rr_buffer_string(&panel->searched, searched);
    for (size_t i = 0; i < profile->methods.count; i++)
        if (rr_search_matches(searched, &panel->trace->names.items[profile->methods.items[i]]))
            *RR_PUSH(panel->rows) = profile->methods.items[i];
}

static void draw_table(rr_screen *screen, rr_range_panel *panel, rr_rect area) {
    list_rows(panel);
    rr_rect line = {area.x, area.y, area.w, rr_line_height(screen)};
    draw_headings(screen, panel, line);
    area = (rr_rect){area.x, area.y + line.h, area.w, area.h - line.h};
    rr_rect before = rr_clip(screen, area);
    int top = rr_scrolling(screen, &panel->table_scroll, area);
    for (size_t i = (size_t)((area.y - top) / line.h); i < panel->rows.count; i++) {
        line.y = top + (int)i * line.h;
        if (line.y >= area.y + area.h) break;
        draw_method(screen, panel, line, panel->rows.items[i]);
    }
    if (panel->rows.count == 0)
        rr_print(screen, area.x, area.y + line.h / 2, screen->theme->muted,
                 "None of them matches the search.");
    rr_scrolled(screen, &panel->table_scroll, area, top + (int64_t)panel->rows.count * line.h);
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
    rr_buffer_printf(&screen->tip, "\nTotal\t%s, %.1f%%\n%s\t%s", text_of_amount(panel, path->total).text,
                     100.0 * (double)path->total /
                         (double)RR_MAX(panel->measure->profile->paths.items[0].total, 1),
                     SOURCES[source_of(panel)].headings[RR_BY_CALLS], text_of_count(panel, path->count).text);
}

/* Whole stacks start with the dozens of frames that nearly all of them share, which say nothing. */
static int rows_of_trunk(const rr_path *paths) {
    int rows = 0;
    for (uint32_t path = paths[0].child; path && paths[path].total > paths[0].total / 4 * 3;
         path = paths[path].child)
        rows++;
    return rows;
}

/* Callers are above their callees, as in the lanes. It keeps a stack of its own, as a trace's can be deep. */
static void draw_flame(rr_screen *screen, rr_range_panel *panel, rr_rect area) {
    typedef struct {
        uint32_t next;
        double x;
    } flame_level;
    const rr_path *paths = panel->measure->profile->paths.items;
    int row = rr_px(screen, 18);
    if (!panel->placed && panel->measure->profile->estimates.rows)
        panel->flame_scroll = RR_MAX(rows_of_trunk(paths) - 2, 0) * row;
    panel->placed = true;
    if (panel->focus)
        rr_button(screen, area.x, area.y + row / 2 + 1, "Show all callers", false, RR_DO_FOCUS_PATH, 0);
    else
        rr_print_fitted(screen, (rr_rect){area.x, area.y, area.w, rr_line_height(screen)}, RR_FONT_BOLD,
                        screen->theme->muted, rr_bytes_of("Flame graph"), false);
    area = (rr_rect){area.x, area.y + rr_px(screen, 22), area.w, area.h - rr_px(screen, 22)};
    rr_rect before = rr_clip(screen, area);
    int top = rr_scrolling(screen, &panel->flame_scroll, area), width = area.w - rr_px(screen, 6),
        first = top;
    double scale = width / (double)RR_MAX(paths[panel->focus].total, 1);
    if (panel->focus) draw_path(screen, panel, (rr_rect){area.x, top, width, row}, panel->focus);
    if (panel->focus) first += row;
    RR_ARRAY(flame_level) levels = {0};
    size_t deepest = 0;
    for (*RR_PUSH(levels) = (flame_level){paths[panel->focus].child, area.x}; levels.count > 0;) {
        flame_level *at = &levels.items[levels.count - 1];
        uint32_t number = at->next;
        /* Sums wrap in a forged file. */
        double x = at->x, size = fmin((double)paths[number].total * scale, area.x + area.w - x);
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
    panel->sorted = panel->placed = false;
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

int rr_draw_range_choices(rr_screen *screen, const rr_range_panel *panel, int right, int middle) {
    const rr_measure *measure = panel->measure;
    const rr_profile_options *options = &measure->options;
    rr_buffer thread = {0};
    rr_buffer_string(&thread, options->one_thread ? "Only " : "One thread");
    if (options->one_thread) rr_describe_thread(&thread, panel->trace, options->thread);
    thread.size = rr_utf8_prefix(rr_buffer_bytes(&thread), 40).size;
    right = rr_tool_button(screen, right, middle,
                           &(rr_tool){rr_buffer_terminated(&thread),
                                      "Add up one thread alone; each lane has a button (o)",
                                      options->one_thread, RR_DO_THIS_THREAD, 0});
    rr_buffer_free(&thread);
    if (options->source != RR_OF_ALLOCATIONS)
        right = rr_tool_button(
            screen, right, middle,
            &(rr_tool){"Running only", "Leave out system calls, sleep, and waits for locks and the GVL (b)",
                       options->running_only, RR_DO_RUNNING_ONLY, 0});
    right -= rr_px(screen, 12);
    bool any_other = measure->sources[RR_OF_SAMPLES] || measure->sources[RR_OF_ALLOCATIONS];
    for (int source = RR_PROFILE_SOURCES - 1; any_other && source >= 0; source--)
        if (measure->sources[source] || source == RR_OF_CALLS)
            right = rr_tool_button(screen, right, middle,
                                   &(rr_tool){SOURCES[source].button, SOURCES[source].tip,
                                              (int)options->source == source, RR_DO_SOURCE, source});
    return right;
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
        rr_print(screen, rect.x, rect.y + rr_line_height(screen) / 2, screen->theme->muted, "%s",
                 SOURCES[source_of(panel)].none);
        return;
    }
    int split = RR_MIN(rect.w * 3 / 5, rr_px(screen, 700)), gap = rr_px(screen, 16);
    draw_table(screen, panel, (rr_rect){rect.x, rect.y, split, rect.h});
    draw_flame(screen, panel, (rr_rect){rect.x + split + gap, rect.y, rect.w - split - gap, rect.h});
}

void rr_range_panel_free(rr_range_panel *panel) {
    free(panel->rows.items);
    rr_buffer_free(&panel->searched);
}
