#include "ui/parts/unit_list.h"

#include "ui/parts/latency_plot.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

static const rr_why_unit *unit_in(const void *row) {
    return &(*(const rr_found_unit *const *)row)->unit;
}

static int larger_first(int64_t left, int64_t right) {
    return (left < right) - (left > right);
}

static int newest_first(const void *a, const void *b) {
    return larger_first(unit_in(a)->wall_start, unit_in(b)->wall_start);
}

static int slowest_first(const void *a, const void *b) {
    int order = larger_first(rr_why_duration(unit_in(a)), rr_why_duration(unit_in(b)));
    return order ? order : newest_first(a, b);
}

static int by_group(const void *a, const void *b) {
    int order = strcmp(unit_in(a)->group, unit_in(b)->group);
    return order ? order : slowest_first(a, b);
}

static const struct {
    const char *label, *tip;
    int (*compare)(const void *, const void *);
} ORDERS[RR_UNIT_ORDERS] = {
    [RR_UNITS_SLOWEST] = {"Slowest", "The slowest first", slowest_first},
    [RR_UNITS_NEWEST] = {"Newest", "The newest first", newest_first},
    [RR_UNITS_BY_GROUP] = {"By group", "Those of one action, job class or test file together", by_group},
};

void rr_unit_list_show(rr_unit_list *list, const rr_units_task *units) {
    list->units = units;
    list->rows.count = 0;
    list->chosen = NULL;
}

void rr_unit_list_sort(rr_unit_list *list, rr_unit_order order) {
    list->order = order;
    list->scroll = 0;
    if (list->rows.count == 0) return;
    qsort((void *)list->rows.items, list->rows.count, sizeof(const rr_found_unit *), ORDERS[order].compare);
    list->chosen = list->rows.items[0];
}

static void take_rows(rr_unit_list *list) {
    if (list->rows.count || !rr_task_done(list->units) || list->units->units.count == 0) return;
    for (size_t i = 0; i < list->units->units.count; i++) *RR_PUSH(list->rows) = &list->units->units.items[i];
    rr_unit_order order = list->order;
    rr_unit_list_sort(list, RR_UNITS_SLOWEST);
    list->median_ns = rr_why_duration(&list->rows.items[list->rows.count / 2]->unit);
    rr_unit_list_sort(list, order);
}

static int64_t chosen_row(const rr_unit_list *list) {
    int64_t row = 0;
    while (list->rows.items[row] != list->chosen) row++;
    return row;
}

void rr_unit_list_move(rr_unit_list *list, int64_t rows) {
    if (!list->chosen) return;
    int64_t row = chosen_row(list) + rows;
    list->chosen = list->rows.items[RR_MAX(RR_MIN(row, (int64_t)list->rows.count - 1), 0)];
    list->reveals = true;
}

bool rr_unit_list_choose(rr_unit_list *list, size_t unit) {
    if (unit >= list->rows.count) return false;
    list->chosen = &list->units->units.items[unit];
    list->reveals = true;
    return true;
}

static void draw_heading(rr_screen *screen, const rr_unit_list *list, const char *title, rr_rect rect) {
    const rr_theme *theme = screen->theme;
    int margin = rr_px(screen, 12), middle = rect.y + rect.h / 2, right = rect.w - rr_px(screen, 4);
    rr_fill(screen, rect, theme->chrome);
    rr_fill(screen, (rr_rect){0, rect.y + rect.h - 1, rect.w, 1}, theme->line);
    if (list->units->paths.count == 0)
        right = rr_tool_button(screen, right, middle,
                               &(rr_tool){"Close", "Back to the timeline (u)", false, RR_DO_LIST, 0}) -
                margin;
    for (int order = RR_UNIT_ORDERS - 1; order >= 0; order--)
        right = rr_tool_button(screen, right, middle,
                               &(rr_tool){ORDERS[order].label, ORDERS[order].tip, (int)list->order == order,
                                          RR_DO_SORT_UNITS, order});
    rr_rect before = rr_clip(screen, (rr_rect){0, rect.y, right - margin, rect.h});
    int x = rr_print_fitted(screen, (rr_rect){margin, rect.y, right / 2, rect.h}, RR_FONT_BOLD, theme->text,
                            rr_safe(screen, rr_bytes_of(title)), true);
    if (list->rows.count)
        x = rr_print(screen, x + margin, middle, theme->muted, "%s unit%s  ·  median %s",
                     rr_text_count(list->rows.count).text, list->rows.count == 1 ? "" : "s",
                     rr_text_duration(list->median_ns).text);
    if (rr_task_done(list->units) && list->units->skipped)
        rr_print(screen, x + margin, middle, theme->alarm, "%s file%s skipped, named at the end",
                 rr_text_count(list->units->skipped).text, list->units->skipped == 1 ? "" : "s");
    screen->list.clip = before;
}

static void draw_row(rr_screen *screen, const rr_unit_list *list, const rr_found_unit *found, rr_rect row) {
    const rr_why_unit *unit = &found->unit;
    const rr_theme *theme = screen->theme;
    bool pointed = rr_add_target(screen, row, RR_DO_OPEN_UNIT, found - list->units->units.items);
    if (pointed || found == list->chosen) rr_fill(screen, row, pointed ? theme->raised : theme->chrome);
    if (found == list->chosen) rr_fill(screen, (rr_rect){0, row.y, rr_px(screen, 3), row.h}, theme->own);
    rr_fill(screen, (rr_rect){0, row.y + row.h - 1, row.w, 1}, theme->grid);
    int gap = rr_px(screen, 14), left = rr_px(screen, 84), height = rr_line_height(screen);
    rr_rect line = {left, row.y + row.h / 2 - height, row.w - left - gap, height}, name = line;
    rr_print_right(screen, left - gap, line.y + height / 2, theme->text,
                   rr_text_duration(rr_why_duration(unit)).text);
    rr_print_right(screen, line.x + line.w, line.y + height / 2, theme->muted,
                   rr_text_clock(unit->wall_start).text);
    name.w -= rr_px(screen, 120);
    int x = rr_print_fitted(screen, name, RR_FONT_BOLD, theme->text, rr_safe(screen, rr_bytes_of(unit->name)),
                            false) +
            gap;
    const char *path = list->units->paths.count ? list->units->paths.items[found->file] : "",
               *slash = strrchr(path, '/');
    if (pointed || found == list->chosen)
        rr_print_fitted(screen, (rr_rect){x, name.y, name.x + name.w - x, height}, RR_FONT_PLAIN,
                        theme->muted, rr_safe(screen, rr_bytes_of(slash ? slash + 1 : path)), false);
    line.y += height;
    /* A sentence ends with the line to blame, so one that is too long loses its start. */
    rr_print_fitted(screen, line, RR_FONT_PLAIN, theme->text, rr_safe(screen, rr_bytes_of(unit->sentence)),
                    true);
}

static void draw_rows(rr_screen *screen, rr_unit_list *list, rr_rect area) {
    int height = rr_px(screen, 48);
    if (list->reveals && list->chosen) {
        int64_t y = RR_MIN(chosen_row(list) * height, INT32_MAX / 2);
        list->scroll = (int)RR_MIN(RR_MAX(list->scroll, y + height - area.h), y);
    }
    list->reveals = false;
    rr_rect before = rr_clip(screen, area);
    int64_t top = rr_scrolling(screen, &list->scroll, area), end = top + (int64_t)list->rows.count * height;
    for (int64_t i = list->scroll / height;
         i < (int64_t)list->rows.count && top + i * height < area.y + area.h; i++)
        draw_row(screen, list, list->rows.items[i], (rr_rect){0, (int)(top + i * height), area.w, height});
    int margin = rr_px(screen, 12), after = (int)RR_MIN(end, RR_MAX_SIDE);
    rr_rect line = {margin, after + margin, area.w - 2 * margin, rr_line_height(screen)};
    if (list->rows.count == 0)
        rr_print_wrapped(screen, &line, screen->theme->muted, rr_bytes_of("There is no unit to list."));
    for (size_t i = 0; i < list->units->problems.count; i++)
        rr_print_wrapped(screen, &line, screen->theme->alarm,
                         rr_safe(screen, rr_bytes_of(list->units->problems.items[i])));
    rr_scrolled(screen, &list->scroll, area, end + line.y - after);
    screen->list.clip = before;
}

void rr_draw_unit_list(rr_screen *screen, rr_unit_list *list, const char *title, rr_rect rect) {
    bool done = rr_task_done(list->units);
    take_rows(list);
    int head = rr_px(screen, 38), plot = list->rows.count ? RR_MIN(rr_px(screen, 200), rect.h / 3) : 0;
    rr_fill(screen, rect, screen->theme->canvas);
    draw_heading(screen, list, title, (rr_rect){0, rect.y, rect.w, head});
    if (!done) {
        rr_draw_progress(screen, (rr_rect){rr_px(screen, 12), rect.y + head, rect.w, head},
                         list->units->task.doing, atomic_load(&list->units->task.progress));
        return;
    }
    if (plot)
        rr_draw_latency_plot(screen, list->units, list->chosen, (rr_rect){0, rect.y + head, rect.w, plot});
    rr_fill(screen, (rr_rect){0, rect.y + head + plot - 1, rect.w, 1}, screen->theme->line);
    draw_rows(screen, list, (rr_rect){0, rect.y + head + plot, rect.w, rect.h - head - plot});
}

void rr_unit_list_free(rr_unit_list *list) {
    free((void *)list->rows.items);
}
