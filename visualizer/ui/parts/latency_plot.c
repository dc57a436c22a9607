#include "ui/parts/latency_plot.h"

#include <math.h>
#include <time.h>

#include "ui/widgets/print.h"

typedef struct {
    rr_rect rect;
    int64_t first, last;
    double low, high; /* logarithms of ns */
} axes;

rr_short_text rr_text_clock(int64_t ns) {
    rr_short_text text = {""};
    struct tm parts;
    if (localtime_r(&(time_t){ns / 1000000000}, &parts))
        strftime(text.text, sizeof text.text, "%b %d %H:%M:%S", &parts);
    return text;
}

static double log_of(const rr_why_unit *unit) {
    return log10(fmax((double)rr_why_duration(unit), 1));
}

static axes axes_of(const rr_units_task *units, rr_rect rect) {
    axes a = {rect, INT64_MAX, INT64_MIN, INFINITY, 0};
    for (size_t i = 0; i < units->units.count; i++) {
        const rr_why_unit *unit = &units->units.items[i].unit;
        a.first = RR_MIN(a.first, unit->wall_start);
        a.last = RR_MAX(a.last, unit->wall_start);
        a.low = fmin(a.low, log_of(unit) - 0.2);
        a.high = fmax(a.high, log_of(unit) + 0.2);
    }
    return a;
}

static int y_of(const axes *a, double log_ns) {
    return a->rect.y + (int)((a->high - log_ns) / (a->high - a->low) * a->rect.h);
}

static int x_of(const axes *a, const rr_why_unit *unit) {
    double length = (double)a->last - (double)a->first;
    double share = length > 0 ? ((double)unit->wall_start - (double)a->first) / length : 0.5;
    return a->rect.x + (int)((0.02 + share * 0.96) * a->rect.w);
}

static void draw_axes(rr_screen *screen, const axes *a) {
    static const int steps[] = {1, 2, 5};
    const rr_theme *theme = screen->theme;
    int gap = rr_px(screen, 8), height = rr_line_height(screen),
        below = a->rect.y + a->rect.h + height * 2 / 3;
    size_t used = a->high - a->low > 2.5 ? 1 : RR_COUNT(steps);
    for (int64_t power = 1; power < RR_MAX_TIME / 10; power *= 10) {
        for (size_t i = 0; i < used; i++) {
            double at = log10((double)(power * steps[i]));
            if (at < a->low || at > a->high) continue;
            rr_fill(screen, (rr_rect){a->rect.x, y_of(a, at), a->rect.w, 1}, theme->grid);
            rr_print_right(screen, a->rect.x - gap, y_of(a, at), theme->muted,
                           rr_text_duration(power * steps[i]).text);
        }
    }
    rr_fill(screen, (rr_rect){a->rect.x, a->rect.y + a->rect.h, a->rect.w, 1}, theme->line);
    rr_print(screen, a->rect.x, below, theme->muted, "%s", rr_text_clock(a->first).text);
    rr_print_right(screen, a->rect.x + a->rect.w, below, theme->muted, rr_text_clock(a->last).text);
}

static rr_rect box_around(const rr_screen *screen, const axes *a, const rr_why_unit *unit) {
    int reach = rr_px(screen, 7);
    return (rr_rect){x_of(a, unit) - reach, y_of(a, log_of(unit)) - reach, 2 * reach, 2 * reach};
}

/* NULL if the pointer is on none. */
static const rr_found_unit *nearest(const rr_screen *screen, const rr_units_task *units, const axes *a) {
    const rr_found_unit *best = NULL;
    int least = INT32_MAX;
    for (const rr_found_unit *found = units->units.items; found < units->units.items + units->units.count;
         found++) {
        rr_rect box = box_around(screen, a, &found->unit);
        int distance = abs(box.x + box.w / 2 - screen->x) + abs(box.y + box.h / 2 - screen->y);
        if (distance >= least || !rr_pointing(screen, box)) continue;
        least = distance;
        best = found;
    }
    return best;
}

void rr_draw_latency_plot(rr_screen *screen, const rr_units_task *units, const rr_found_unit *chosen,
                          rr_rect rect) {
    const rr_theme *theme = screen->theme;
    int left = rr_px(screen, 68), top = rr_px(screen, 14);
    axes a = axes_of(units, (rr_rect){rect.x + left, rect.y + top, rect.w - left - top, rect.h - 3 * top});
    draw_axes(screen, &a);
    const rr_found_unit *pointed = nearest(screen, units, &a);
    if (pointed) chosen = pointed;
    for (int of_group = 0; of_group < 2; of_group++) {
        for (size_t i = 0; i < units->units.count; i++) {
            const rr_why_unit *unit = &units->units.items[i].unit;
            if (of_group != (strcmp(unit->group, chosen->unit.group) == 0)) continue;
            rr_font_symbol(screen->font, &screen->list, RR_SYMBOL_DOT, x_of(&a, unit), y_of(&a, log_of(unit)),
                           of_group ? theme->own : rr_color_alpha(theme->accent, 150));
        }
    }
    rr_rect box = box_around(screen, &a, &chosen->unit);
    rr_outline(screen, box, rr_px(screen, 1), theme->text);
    if (!pointed) return;
    rr_add_target(screen, box, RR_DO_OPEN_UNIT, pointed - units->units.items);
    rr_text_terminal(&screen->tip, rr_bytes_of(pointed->unit.name));
    rr_buffer_printf(&screen->tip, "\nDuration\t%s\nBegan\t%s\nGroup\t",
                     rr_text_duration(rr_why_duration(&pointed->unit)).text,
                     rr_text_clock(pointed->unit.wall_start).text);
    rr_text_terminal(&screen->tip, rr_bytes_of(pointed->unit.group));
}
