#include "ui/rows.h"

#include "ui/style.h"
#include "ui/viewport.h"
#include "ui/widgets.h"

enum { NARROW = 3 }; /* pixels; below this a bar has no room for a gap after it */

typedef struct {
    int left, right;
    bool narrow;
} extent;

static void read_row(rr_ui *ui, uint32_t row) {
    ui->bars.count = 0;
    rr_row_read(ui->pieces.items, ui->pieces.count, row, &ui->query, &ui->bars);
}

/* The view as a function from time to x, in the form that is quickest for a hundred thousand bars. */
typedef struct {
    int64_t from, to;
    double pixels_per_ns, offset;
} mapping;

static mapping mapping_of(const rr_ui *ui) {
    int64_t from = rr_time_at(ui, -RR_OUTSIDE) - 1;
    return (mapping){from, rr_time_at(ui, ui->lanes_area.w + RR_OUTSIDE) + 1, ui->lanes_area.w / ui->span,
                     rr_x_of(ui, from) + RR_MAX_SIDE};
}

RR_INLINE int column(const mapping *m, int64_t time) {
    time = RR_MIN(RR_MAX(time, m->from), m->to);
    return (int)((double)(time - m->from) * m->pixels_per_ns + m->offset) - RR_MAX_SIDE;
}

/* A narrow bar stands for all that was left out around it, so it fills the cells whose lines it crosses. */
RR_INLINE extent extent_of(const mapping *m, const rr_bar *bar) {
    int64_t start = bar->start, end = bar->end, within = ((int64_t)1 << bar->grain) - 1;
    bool narrow = (double)(end - start) * m->pixels_per_ns < NARROW;
    if (narrow && (start ^ end) > within) {
        start = (start | within) - within / 2;
        end = (end | within) - within / 2;
    }
    int left = column(m, start), right = column(m, end);
    return (extent){left, RR_MAX(right, left + 1), narrow};
}

/* A bar right under the pointer wins over one that is merely within `reach`. */
static void find_hovered(rr_ui *ui, rr_place row, rr_rect rect, int reach) {
    if (!rr_pointing(ui, rect)) return;
    mapping m = mapping_of(ui);
    for (const rr_bar *bar = ui->bars.items; bar < ui->bars.items + ui->bars.count; bar++) {
        extent e = extent_of(&m, bar);
        int distance = RR_MAX(RR_MAX(e.left - ui->x, ui->x - e.right + 1), 0);
        if (distance > reach) continue;
        reach = distance - 1;
        row.bar = *bar;
        ui->hovered = row;
        ui->hovering = true;
    }
}

static void outline(rr_ui *ui, const rr_place *place, rr_place row, rr_rect rect, int thickness) {
    if (place->track != row.track || place->row != row.row || place->process != row.process) return;
    int64_t end = place->bar.flags & RR_BAR_GOES_ON ? RR_MAX(place->bar.end, ui->query.end) : place->bar.end;
    int left = rr_column_of(ui, place->bar.start), right = RR_MAX(rr_column_of(ui, end), left + 2);
    rr_outline(ui, (rr_rect){left - 1, rect.y - 1, right - left + 1, rect.h + 1}, thickness, ui->theme->text);
}

static void mark_chosen(rr_ui *ui, rr_place row, rr_rect rect) {
    if (ui->hovering) outline(ui, &ui->hovered, row, rect, 1);
    if (ui->selecting) outline(ui, &ui->selected, row, rect, rr_px(ui, 2));
}

/* An end that is not the span's true end is frayed. */
static void fray(rr_ui *ui, rr_rect rect, unsigned flags) {
    int width = RR_MIN(rr_px(ui, 12), rect.w / 2);
    rr_rect last = {rect.x + rect.w - width, rect.y, width, rect.h};
    if (flags & RR_SPAN_CLIPPED)
        rr_font_hatch(ui->font, &ui->list, (rr_rect){rect.x, rect.y, width / 3, rect.h}, ui->theme->canvas);
    if (flags & RR_SPAN_CUT) rr_fill(ui, last, ui->theme->alarm);
    if (flags & (RR_SPAN_OPEN | RR_SPAN_CUT | RR_BAR_GOES_ON))
        rr_font_hatch(ui->font, &ui->list, last, ui->theme->canvas);
}

/* Narrow neighbours of one colour, drawn as one rectangle. */
typedef struct {
    int left, right;
    rr_color color;
    uint32_t name;
    bool one_name;
} crowd;

RR_INLINE void draw_crowd(rr_ui *ui, const crowd *c, rr_rect rect) {
    rect.x = c->left;
    rect.w = c->right - c->left;
    rr_draw_rect(&ui->list, rect, c->color);
    if (RR_LIKELY(rect.w < 90) || !c->one_name || rect.w < rr_px(ui, 90) || rect.h < rr_px(ui, 12)) return;
    rr_color ink = rr_color_alpha(rr_style_of(ui, c->name)->ink, 190);
    int x = rr_print(ui, RR_MAX(rect.x, 0) + rr_px(ui, 4), rect.y + rect.h / 2, ink, "many ");
    rr_draw_label(ui, (rr_rect){x, rect.y, c->right - x - rr_px(ui, 2), rect.h}, c->name, ink);
}

void rr_draw_calls(rr_ui *ui, rr_place row, rr_rect rect) {
    read_row(ui, row.row);
    const mapping m = mapping_of(ui);
    rr_rect inner = {0, rect.y, 0, rect.h - 1};
    crowd c = {.left = INT32_MIN / 2, .right = INT32_MIN / 2};
    for (const rr_bar *bar = ui->bars.items; bar < ui->bars.items + ui->bars.count; bar++) {
        const rr_style *style = rr_style_of(ui, bar->name);
        extent e = extent_of(&m, bar);
        ui->library_pixels.items[style->library] += (uint64_t)(e.right - e.left);
        if (e.narrow && style->crowd == c.color && e.left <= c.right) {
            c.right = RR_MAX(c.right, e.right);
            c.one_name &= c.name == bar->name;
            continue;
        }
        if (e.narrow && e.right <= c.right && !style->matches) continue;
        draw_crowd(ui, &c, inner);
        if (e.narrow) {
            c = (crowd){e.left, e.right, style->crowd, bar->name, true};
            continue;
        }
        c = (crowd){.left = e.right - 1, .right = e.right - 1};
        rr_rect box = {e.left, inner.y, e.right - e.left - 1, inner.h};
        rr_draw_bar(ui, box, bar->name);
        if (bar->flags & (RR_SPAN_STORED_FLAGS | RR_BAR_GOES_ON)) fray(ui, box, bar->flags);
    }
    draw_crowd(ui, &c, inner);
    find_hovered(ui, row, rect, rr_px(ui, 2));
    mark_chosen(ui, row, rect);
}

/* The three states differ in height as well as in colour. */
static void draw_state(rr_ui *ui, const crowd *c, rr_rect rect) {
    int height = c->color == ui->theme->running ? rect.h - 2
                 : c->color == ui->theme->ready ? rect.h / 2
                                                : rr_px(ui, 1);
    rr_fill(ui, (rr_rect){c->left, rect.y + (rect.h - 1 - height) / 2, c->right - c->left, height}, c->color);
}

void rr_draw_states(rr_ui *ui, rr_place row, rr_rect rect) {
    read_row(ui, row.row);
    const mapping m = mapping_of(ui);
    crowd c = {0};
    for (const rr_bar *bar = ui->bars.items; bar < ui->bars.items + ui->bars.count; bar++) {
        extent e = extent_of(&m, bar);
        rr_color color = rr_style_of(ui, bar->name)->crowd;
        if (color != c.color || e.left > c.right) {
            draw_state(ui, &c, rect);
            c = (crowd){.left = e.left, .right = e.right, .color = color};
        }
        c.right = RR_MAX(c.right, e.right);
    }
    draw_state(ui, &c, rect);
    find_hovered(ui, row, (rr_rect){rect.x, rect.y - rr_px(ui, 2), rect.w, rect.h + rr_px(ui, 2)}, 1);
    mark_chosen(ui, row, rect);
}

/* A label goes only where the next event leaves room for it. */
static void draw_event(rr_ui *ui, const rr_bar *bar, rr_rect room) {
    const rr_style *style = rr_style_of(ui, bar->name);
    rr_symbol symbol = style->kind == RR_KIND_RAISE  ? RR_SYMBOL_UP
                       : style->kind == RR_KIND_MARK ? RR_SYMBOL_DIAMOND
                                                     : RR_SYMBOL_DOT;
    int gap = rr_px(ui, 8);
    rr_font_symbol(ui->font, &ui->list, symbol, room.x, room.y + room.h / 2, style->fill);
    if (style->kind != RR_KIND_RESCUE && room.w > 8 * gap)
        rr_draw_label(ui, (rr_rect){room.x + gap, room.y, room.w - 2 * gap, room.h}, bar->name, style->fill);
}

static int by_start(const void *a, const void *b) {
    int64_t left = ((const rr_bar *)a)->start, right = ((const rr_bar *)b)->start;
    return (left > right) - (left < right);
}

/* Most raises are rescued at once, and a dot on a triangle is neither. */
static bool blurs_a_raise(rr_ui *ui, const rr_bar *bar) {
    return rr_style_of(ui, bar->name)->kind == RR_KIND_RESCUE &&
           rr_style_of(ui, bar[-1].name)->kind == RR_KIND_RAISE &&
           rr_column_of(ui, bar->start) - rr_column_of(ui, bar[-1].start) < rr_px(ui, 8);
}

void rr_draw_events(rr_ui *ui, rr_place row, rr_rect rect, int labels_from) {
    for (row.row = RR_ROW_MARKS; row.row <= RR_ROW_RAISES; row.row++) {
        read_row(ui, row.row);
        find_hovered(ui, row, rect, rr_px(ui, 5));
        mark_chosen(ui, row, rect);
    }
    size_t raises = ui->bars.count;
    rr_row_read(ui->pieces.items, ui->pieces.count, RR_ROW_MARKS, &ui->query, &ui->bars);
    if (raises && ui->bars.count > raises) qsort(ui->bars.items, ui->bars.count, sizeof(rr_bar), by_start);
    /* From the right, as a label needs to know where the next event is. */
    int next = rect.x + rect.w + rr_px(ui, 16);
    for (size_t i = ui->bars.count; i-- > 0;) {
        const rr_bar *bar = &ui->bars.items[i];
        int x = rr_column_of(ui, bar->start);
        bool same_look =
            i + 1 < ui->bars.count && rr_style_of(ui, bar->name)->kind == rr_style_of(ui, bar[1].name)->kind;
        if ((same_look && next - x < rr_px(ui, 4)) || (i > 0 && blurs_a_raise(ui, bar))) continue;
        draw_event(ui, bar, (rr_rect){x, rect.y, x < labels_from ? 0 : next - x, rect.h});
        next = x;
    }
}

/* A fiber that is switched out keeps its spans open, but is not running them. */
void rr_draw_pauses(rr_ui *ui, rr_rect rect) {
    read_row(ui, RR_ROW_PAUSES);
    const mapping m = mapping_of(ui);
    rr_color veil = rr_color_alpha(ui->theme->canvas, 176);
    rect.w = 0;
    for (const rr_bar *bar = ui->bars.items; bar < ui->bars.items + ui->bars.count; bar++) {
        extent e = extent_of(&m, bar);
        if (e.left > rect.x + rect.w) {
            rr_fill(ui, rect, veil);
            rect.x = e.left;
        }
        rect.w = e.right - rect.x;
    }
    rr_fill(ui, rect, veil);
}

void rr_draw_gap(rr_ui *ui, rr_rect rect) {
    rr_fill(ui, rect, rr_color_alpha(ui->theme->canvas, 170));
    rr_font_hatch(ui->font, &ui->list, rect, ui->theme->alarm);
}

void rr_draw_bands(rr_ui *ui, rr_place row, rr_rect rect) {
    read_row(ui, row.row);
    int reach = rr_px(ui, 4), free_from = INT32_MIN;
    for (const rr_bar *bar = ui->bars.items; bar < ui->bars.items + ui->bars.count; bar++) {
        int left = rr_column_of(ui, bar->start), right = RR_MAX(rr_column_of(ui, bar->end), left + 1);
        if (right <= free_from) continue;
        if (row.row == RR_ROW_GAPS) {
            rr_draw_gap(ui, (rr_rect){left - reach, rect.y, 2 * reach, rect.h});
            free_from = left + reach;
            continue;
        }
        /* Fainter as it gets thinner than a pixel, or frequent short pauses would look like one long one. */
        double strength = fmin(rr_x_of(ui, bar->end) - rr_x_of(ui, bar->start), 1);
        if (strength > 0.1)
            rr_fill(ui, (rr_rect){left, rect.y, right - left, rect.h},
                    rr_color_alpha(ui->theme->gc, (unsigned)(strength * 44)));
        rr_fill(ui, (rr_rect){left, rect.y, right - left, rr_px(ui, 3)}, ui->theme->gc);
        free_from = right;
    }
    if (row.row == RR_ROW_GAPS)
        find_hovered(ui, row, rect, reach);
    else if (!ui->hovering)
        find_hovered(ui, row, (rr_rect){rect.x, rect.y, rect.w, 2 * reach}, 1);
    if (ui->selecting) outline(ui, &ui->selected, row, rect, 1);
}
