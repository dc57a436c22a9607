#include "ui/parts/rows.h"

#include "ui/widgets/print.h"

enum { NARROW = 3 }; /* pixels; below this a bar has no room for a gap after it */

typedef struct {
    int left, right;
    bool narrow;
} extent;

static void read_row(rr_rows *rows, uint32_t row) {
    rows->bars.count = 0;
    rr_row_read(rows->pieces.items, rows->pieces.count, row, &rows->query, &rows->bars);
}

void rr_rows_use(rr_rows *rows, const rr_tiles *tiles, uint32_t track) {
    rr_tiles_pieces(tiles, track, &rows->pieces);
    rows->sampled.count = rows->wide_calls.count = 0;
    if (track < RR_SAMPLES_OF) rr_tiles_pieces(tiles, RR_SAMPLES_OF + track, &rows->sampled);
    while (rows->wide_rows.count) rows->wide_rows.items[--rows->wide_rows.count].known = false;
}

/* The view as a function from time to x, in the form that is quickest for a hundred thousand bars. */
typedef struct {
    int64_t from, to;
    double pixels_per_ns, offset;
} mapping;

static mapping mapping_of(const rr_rows *rows) {
    int64_t from = rr_time_at(rows->view, -RR_OUTSIDE) - 1;
    return (mapping){from, rr_time_at(rows->view, rows->view->width + RR_OUTSIDE) + 1,
                     rows->view->width / rows->view->span, rr_x_of(rows->view, from) + RR_MAX_SIDE};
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
static void find_hovered(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect, int reach) {
    if (!rr_pointing(screen, rect)) return;
    mapping m = mapping_of(rows);
    for (const rr_bar *bar = rows->bars.items; bar < rows->bars.items + rows->bars.count; bar++) {
        extent e = extent_of(&m, bar);
        int distance = RR_MAX(RR_MAX(e.left - screen->x, screen->x - e.right + 1), 0);
        if (distance > reach) continue;
        reach = distance - 1;
        row.bar = *bar;
        rows->hovered = row;
        rows->hovering = true;
    }
}

static void outline(rr_screen *screen, rr_rows *rows, const rr_place *place, rr_place row, rr_rect rect,
                    int thickness) {
    if (place->track != row.track || place->row != row.row || place->process != row.process) return;
    int64_t end =
        place->bar.flags & RR_BAR_GOES_ON ? RR_MAX(place->bar.end, rows->query.end) : place->bar.end;
    int left = rr_column_of(rows->view, place->bar.start),
        right = RR_MAX(rr_column_of(rows->view, end), left + 2);
    rr_outline(screen, (rr_rect){left - 1, rect.y - 1, right - left + 1, rect.h + 1}, thickness,
               screen->theme->text);
}

static void outline_chosen(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect) {
    if (rows->hovering) outline(screen, rows, &rows->hovered, row, rect, 1);
    if (rows->selected) outline(screen, rows, rows->selected, row, rect, rr_px(screen, 2));
}

/* An end that is not the span's true end is frayed. */
static void draw_frayed_ends(rr_screen *screen, rr_rect rect, unsigned flags) {
    int width = RR_MIN(rr_px(screen, 12), rect.w / 2);
    rr_rect last = {rect.x + rect.w - width, rect.y, width, rect.h};
    if (flags & RR_SPAN_CLIPPED)
        rr_font_hatch(screen->font, &screen->list, (rr_rect){rect.x, rect.y, width / 3, rect.h},
                      screen->theme->canvas);
    if (flags & RR_SPAN_CUT) rr_fill(screen, last, screen->theme->alarm);
    if (flags & (RR_SPAN_OPEN | RR_SPAN_CUT | RR_BAR_GOES_ON))
        rr_font_hatch(screen->font, &screen->list, last, screen->theme->canvas);
}

/* Narrow neighbours of one colour, drawn as one rectangle. */
typedef struct {
    int left, right;
    rr_color color;
    uint32_t name;
    bool one_name;
    rr_color dashes;
} cluster;

RR_INLINE void draw_cluster(rr_screen *screen, rr_rows *rows, const cluster *c, rr_rect rect) {
    rect.x = c->left;
    rect.w = c->right - c->left;
    rr_draw_rect(&screen->list, rect, c->color);
    if (RR_UNLIKELY(c->dashes) && rect.w >= NARROW) rr_draw_dashes(screen, rect, c->dashes);
    if (RR_LIKELY(rect.w < 90) || !c->one_name || rect.w < rr_px(screen, 90) || rect.h < rr_px(screen, 12))
        return;
    rr_color ink = rr_color_alpha(rr_style_of(rows->styles, c->name)->ink, 190);
    int x = rr_print(screen, RR_MAX(rect.x, 0) + rr_px(screen, 4), rect.y + rect.h / 2, ink, "many ");
    rr_draw_label(screen, rows->styles, (rr_rect){x, rect.y, c->right - x - rr_px(screen, 2), rect.h},
                  c->name, ink);
}

static void draw_bars(rr_screen *screen, rr_rows *rows, rr_rect rect) {
    const mapping m = mapping_of(rows);
    rr_rect inner = {0, rect.y, 0, rect.h - 1};
    cluster c = {.left = INT32_MIN / 2, .right = INT32_MIN / 2};
    for (const rr_bar *bar = rows->bars.items; bar < rows->bars.items + rows->bars.count; bar++) {
        const rr_style *style = rr_style_of(rows->styles, bar->name);
        extent e = extent_of(&m, bar);
        rows->styles->library_pixels.items[style->library] += (uint64_t)(e.right - e.left);
        if (e.narrow && style->cluster == c.color && e.left <= c.right) {
            c.right = RR_MAX(c.right, e.right);
            c.one_name &= c.name == bar->name;
            continue;
        }
        if (e.narrow && e.right <= c.right && !style->matches) continue;
        draw_cluster(screen, rows, &c, inner);
        if (e.narrow) {
            c = (cluster){e.left, e.right, style->cluster, bar->name, true, style->dashes};
            continue;
        }
        c = (cluster){.left = e.right - 1, .right = e.right - 1};
        rr_rect box = {e.left, inner.y, e.right - e.left - 1, inner.h};
        rr_draw_bar(screen, rows->styles, box, bar->name);
        if (bar->flags & (RR_SPAN_STORED_FLAGS | RR_BAR_GOES_ON)) draw_frayed_ends(screen, box, bar->flags);
    }
    draw_cluster(screen, rows, &c, inner);
}

static rr_wide_row wide_calls_in(rr_rows *rows, uint32_t row) {
    rr_wide_row *wide = RR_AT(rows->wide_rows, row);
    if (wide->known) return *wide;
    rr_bars *calls = &rows->wide_calls;
    *wide = (rr_wide_row){true, calls->count, calls->count};
    rr_row_read(rows->pieces.items, rows->pieces.count, row, &rows->query, calls);
    for (const rr_bar *call = calls->items + wide->first; call < calls->items + calls->count; call++)
        if ((double)(call->end - call->start) * rows->view->width >= NARROW * rows->view->span &&
            !rr_kind_is_leaf(rr_style_of(rows->styles, call->name)->kind))
            calls->items[wide->end++] = *call;
    calls->count = wide->end;
    return *wide;
}

/* A sample's time may take in exact calls that had returned when it was taken. Its frames did not run inside
 * those, so they give way to each that is wide enough to see. */
static void add_uncovered(rr_rows *rows, rr_bar frame, uint32_t row) {
    rr_wide_row wide = wide_calls_in(rows, row - frame.outer_frames);
    const rr_bar *calls = rows->wide_calls.items;
    for (size_t high = wide.end; wide.first < high;) {
        size_t middle = (wide.first + high) / 2;
        calls[middle].end <= frame.start ? (wide.first = middle + 1) : (high = middle);
    }
    for (size_t i = wide.first; i < wide.end && calls[i].start < frame.end; i++) {
        rr_bar before = frame;
        before.end = calls[i].start;
        if (before.end > before.start) *RR_PUSH(rows->bars) = before;
        frame.start = calls[i].end;
    }
    if (frame.end > frame.start) *RR_PUSH(rows->bars) = frame;
}

static void draw_frames(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect) {
    rows->frames.count = rows->bars.count = 0;
    rr_row_read(rows->sampled.items, rows->sampled.count, row.row, &rows->query, &rows->frames);
    for (size_t i = 0; i < rows->frames.count; i++) add_uncovered(rows, rows->frames.items[i], row.row);
    draw_bars(screen, rows, rect);
    find_hovered(screen, rows, row, rect, 0);
    rr_place *hovered = &rows->hovered;
    if (!rows->hovering || hovered->track != row.track || hovered->row != row.row) return;
    for (const rr_bar *frame = rows->frames.items; frame < rows->frames.items + rows->frames.count; frame++)
        if (frame->start <= hovered->bar.start && hovered->bar.end <= frame->end) hovered->bar = *frame;
}

void rr_draw_calls(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect) {
    rr_place frames = {.process = row.process, .track = RR_SAMPLES_OF + row.track, .row = row.row};
    if (rows->sampled.count) draw_frames(screen, rows, frames, rect);
    read_row(rows, row.row);
    draw_bars(screen, rows, rect);
    find_hovered(screen, rows, row, rect, rr_px(screen, 2));
    outline_chosen(screen, rows, row, rect);
    if (rows->sampled.count) outline_chosen(screen, rows, frames, rect);
}

/* The three states differ in height as well as in colour. */
static void draw_state(rr_screen *screen, const cluster *c, rr_rect rect) {
    int height = c->color == screen->theme->running ? rect.h - 2
                 : c->color == screen->theme->ready ? rect.h / 2
                                                    : rr_px(screen, 1);
    rr_fill(screen, (rr_rect){c->left, rect.y + (rect.h - 1 - height) / 2, c->right - c->left, height},
            c->color);
}

void rr_draw_states(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect) {
    read_row(rows, row.row);
    const mapping m = mapping_of(rows);
    cluster c = {0};
    for (const rr_bar *bar = rows->bars.items; bar < rows->bars.items + rows->bars.count; bar++) {
        extent e = extent_of(&m, bar);
        rr_color color = rr_style_of(rows->styles, bar->name)->cluster;
        if (color != c.color || e.left > c.right) {
            draw_state(screen, &c, rect);
            c = (cluster){.left = e.left, .right = e.right, .color = color};
        }
        c.right = RR_MAX(c.right, e.right);
    }
    draw_state(screen, &c, rect);
    find_hovered(screen, rows, row,
                 (rr_rect){rect.x, rect.y - rr_px(screen, 2), rect.w, rect.h + rr_px(screen, 2)}, 1);
    outline_chosen(screen, rows, row, rect);
}

/* A label goes only where the next event leaves room for it. */
static void draw_event(rr_screen *screen, rr_rows *rows, const rr_bar *bar, rr_rect room) {
    const rr_style *style = rr_style_of(rows->styles, bar->name);
    static const rr_symbol symbols[] = {
        [RR_ICON_DOT] = RR_SYMBOL_DOT, [RR_ICON_UP] = RR_SYMBOL_UP, [RR_ICON_DIAMOND] = RR_SYMBOL_DIAMOND};
    int gap = rr_px(screen, 8);
    rr_font_symbol(screen->font, &screen->list, symbols[rr_kinds[style->kind].icon], room.x,
                   room.y + room.h / 2, style->fill);
    if (style->kind != RR_KIND_RESCUE && room.w > 8 * gap)
        rr_draw_label(screen, rows->styles, (rr_rect){room.x + gap, room.y, room.w - 2 * gap, room.h},
                      bar->name, style->fill);
}

static int by_start(const void *a, const void *b) {
    int64_t left = ((const rr_bar *)a)->start, right = ((const rr_bar *)b)->start;
    return (left > right) - (left < right);
}

/* Most raises are rescued at once, and a dot on a triangle is neither. */
static bool blurs_a_raise(rr_screen *screen, rr_rows *rows, const rr_bar *bar) {
    return rr_style_of(rows->styles, bar->name)->kind == RR_KIND_RESCUE &&
           rr_style_of(rows->styles, bar[-1].name)->kind == RR_KIND_RAISE &&
           rr_column_of(rows->view, bar->start) - rr_column_of(rows->view, bar[-1].start) < rr_px(screen, 8);
}

void rr_draw_events(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect, int labels_from) {
    for (row.row = RR_ROW_MARKS; row.row <= RR_ROW_RAISES; row.row++) {
        read_row(rows, row.row);
        find_hovered(screen, rows, row, rect, rr_px(screen, 5));
        outline_chosen(screen, rows, row, rect);
    }
    size_t raises = rows->bars.count;
    rr_row_read(rows->pieces.items, rows->pieces.count, RR_ROW_MARKS, &rows->query, &rows->bars);
    if (raises && rows->bars.count > raises)
        qsort(rows->bars.items, rows->bars.count, sizeof(rr_bar), by_start);
    /* From the right, as a label needs to know where the next event is. */
    int next = rect.x + rect.w + rr_px(screen, 16);
    for (size_t i = rows->bars.count; i-- > 0;) {
        const rr_bar *bar = &rows->bars.items[i];
        int x = rr_column_of(rows->view, bar->start);
        bool same_look = i + 1 < rows->bars.count && rr_style_of(rows->styles, bar->name)->kind ==
                                                         rr_style_of(rows->styles, bar[1].name)->kind;
        if ((same_look && next - x < rr_px(screen, 4)) || (i > 0 && blurs_a_raise(screen, rows, bar)))
            continue;
        draw_event(screen, rows, bar, (rr_rect){x, rect.y, x < labels_from ? 0 : next - x, rect.h});
        next = x;
    }
}

/* A fiber that is switched out keeps its spans open, but is not running them. */
void rr_draw_pauses(rr_screen *screen, rr_rows *rows, rr_rect rect) {
    read_row(rows, RR_ROW_PAUSES);
    const mapping m = mapping_of(rows);
    rr_color veil = rr_color_alpha(screen->theme->canvas, 176);
    rect.w = 0;
    for (const rr_bar *bar = rows->bars.items; bar < rows->bars.items + rows->bars.count; bar++) {
        extent e = extent_of(&m, bar);
        if (e.left > rect.x + rect.w) {
            rr_fill(screen, rect, veil);
            rect.x = e.left;
        }
        rect.w = e.right - rect.x;
    }
    rr_fill(screen, rect, veil);
}

void rr_draw_gap(rr_screen *screen, rr_rect rect) {
    rr_fill(screen, rect, rr_color_alpha(screen->theme->canvas, 170));
    rr_font_hatch(screen->font, &screen->list, rect, screen->theme->alarm);
}

void rr_draw_bands(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect) {
    read_row(rows, row.row);
    int reach = rr_px(screen, 4), free_from = INT32_MIN;
    for (const rr_bar *bar = rows->bars.items; bar < rows->bars.items + rows->bars.count; bar++) {
        int left = rr_column_of(rows->view, bar->start),
            right = RR_MAX(rr_column_of(rows->view, bar->end), left + 1);
        if (right <= free_from) continue;
        if (row.row == RR_ROW_GAPS) {
            rr_draw_gap(screen, (rr_rect){left - reach, rect.y, 2 * reach, rect.h});
            free_from = left + reach;
            continue;
        }
        /* Fainter as it gets thinner than a pixel, or frequent short pauses would look like one long one. */
        double strength = fmin(rr_x_of(rows->view, bar->end) - rr_x_of(rows->view, bar->start), 1);
        if (strength > 0.1)
            rr_fill(screen, (rr_rect){left, rect.y, right - left, rect.h},
                    rr_color_alpha(screen->theme->gc, (unsigned)(strength * 44)));
        rr_fill(screen, (rr_rect){left, rect.y, right - left, rr_px(screen, 3)}, screen->theme->gc);
        free_from = right;
    }
    if (row.row == RR_ROW_GAPS)
        find_hovered(screen, rows, row, rect, reach);
    else if (!rows->hovering)
        find_hovered(screen, rows, row, (rr_rect){rect.x, rect.y, rect.w, 2 * reach}, 1);
    if (rows->selected) outline(screen, rows, rows->selected, row, rect, 1);
}

void rr_rows_free(rr_rows *rows) {
    free(rows->pieces.items);
    free(rows->sampled.items);
    free(rows->bars.items);
    free(rows->frames.items);
    free(rows->wide_calls.items);
    free(rows->wide_rows.items);
}
