#include "ui/parts/graph.h"

#include <stdio.h>

#include "ui/widgets/print.h"

typedef struct {
    float low, high;
    rr_rect rect;
} axis;

static int y_of(const axis *a, float value) {
    double share = a->high > a->low ? ((double)value - a->low) / ((double)a->high - a->low)
                   : value > 0      ? 0.5
                                    : 0;
    return a->rect.y + (int)lround((1 - share) * (a->rect.h - 1));
}

/* A tile keeps seven digits of a value. */
static rr_short_text text_of(const char *name, float value) {
    const char *unit = strrchr(name, '_');
    if (unit && strcmp(unit, "_bytes") == 0 && value >= 0 && value < 1e18F)
        return rr_text_bytes((uint64_t)value);
    if (value >= 0 && value <= 1 << 24 && value == floorf(value)) return rr_text_count((uint64_t)value);
    rr_short_text text;
    snprintf(text.text, sizeof text.text, "%.6g", (double)value);
    return text;
}

static void draw_steps(rr_screen *screen, const rr_rows *rows, const axis *a) {
    const rr_bar *first = rows->bars.items, *end = first + rows->bars.count;
    rr_color line = screen->theme->accent, area = rr_color_mix(line, screen->theme->canvas, 200);
    for (int pass = 0; pass < 2; pass++) {
        for (const rr_bar *value = first; value < end; value++) {
            int left = rr_column_of(rows->view, value->start), y = y_of(a, value->value);
            int width = rr_column_of(rows->view, value + 1 < end ? value[1].start : rows->query.end) - left;
            int before = value > first ? y_of(a, value[-1].value) : y;
            if (pass == 0) {
                rr_fill(screen, (rr_rect){left, y, width, a->rect.y + a->rect.h - y}, area);
                continue;
            }
            rr_fill(screen, (rr_rect){left, RR_MIN(y, before), 1, abs(y - before) + 1}, line);
            rr_fill(screen, (rr_rect){left, y, width, rr_px(screen, 1)}, line);
        }
    }
}

static void draw_title(rr_screen *screen, const rr_rows *rows, const char *name, const axis *a) {
    char range[80] = "";
    if (rows->bars.count && a->low == a->high)
        snprintf(range, sizeof range, "  %s", text_of(name, a->low).text);
    if (a->low < a->high)
        snprintf(range, sizeof range, "  %s to %s", text_of(name, a->low).text, text_of(name, a->high).text);
    rr_bytes title = rr_safe(screen, rr_bytes_of(name));
    int margin = rr_px(screen, 4);
    rr_rect text = {rr_px(screen, 25), a->rect.y + margin / 2,
                    RR_MIN(rr_font_width(screen->font, RR_FONT_PLAIN, title), a->rect.w / 3),
                    rr_px(screen, 16)};
    int width = text.w + rr_font_width(screen->font, RR_FONT_PLAIN, rr_bytes_of(range));
    rr_fill(screen, (rr_rect){text.x - margin, text.y, width + 2 * margin, text.h},
            rr_color_alpha(screen->theme->canvas, 190));
    int x = rr_print_fitted(screen, text, RR_FONT_PLAIN, screen->theme->text, title, false);
    rr_print(screen, x, text.y + text.h / 2, screen->theme->muted, "%s", range);
}

static void describe_pointed(rr_screen *screen, const rr_rows *rows, const char *name, const axis *a) {
    size_t count = rows->bars.count;
    while (count && rr_column_of(rows->view, rows->bars.items[count - 1].start) > screen->x) count--;
    if (!count || rr_time_at(rows->view, screen->x) > rows->query.end) return;
    const rr_bar *value = &rows->bars.items[count - 1];
    rr_font_symbol(screen->font, &screen->list, RR_SYMBOL_DOT, screen->x, y_of(a, value->value),
                   screen->theme->text);
    rr_text_terminal(&screen->tip, rr_bytes_of(name));
    rr_buffer_printf(&screen->tip, "\nValue\t%s\nSince\t%s", text_of(name, value->value).text,
                     rr_text_time(value->start, 1000).text);
}

void rr_draw_graph(rr_screen *screen, rr_rows *rows, const char *name, rr_rect rect) {
    int margin = rr_px(screen, 3);
    axis a = {INFINITY, -INFINITY, {rect.x, rect.y + margin, rect.w, rect.h - margin - 1}};
    rows->bars.count = 0;
    rr_values_read(&rows->pieces, &rows->query, &rows->bars);
    for (size_t i = 0; i < rows->bars.count; i++) {
        a.low = fminf(a.low, rows->bars.items[i].value);
        a.high = fmaxf(a.high, rows->bars.items[i].value);
    }
    draw_steps(screen, rows, &a);
    draw_title(screen, rows, name, &a);
    if (rr_pointing(screen, rect)) describe_pointed(screen, rows, name, &a);
}
