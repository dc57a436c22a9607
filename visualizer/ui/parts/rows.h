/* Draws one row of bars: calls, thread states, events, or the bands that cross all lanes. It also finds the
 * bar under the pointer, since it alone knows where a bar ended up. */
#ifndef RR_UI_PARTS_ROWS_H
#define RR_UI_PARTS_ROWS_H

#include "timeline/navigate.h"
#include "ui/model/viewport.h"
#include "ui/parts/style.h"

typedef struct {
    const rr_viewport *view;
    rr_styles *styles;

    /* The caller sets these before it draws. */
    const rr_place *selected; /* NULL for none */
    rr_query query;
    rr_pieces pieces;

    bool hovering;
    rr_place hovered;
    rr_bars bars; /* scratch */
} rr_rows;

/* Each draws a row of the track in `pieces`. */
void rr_draw_calls(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect);
void rr_draw_states(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect);
void rr_draw_events(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect, int labels_from);
void rr_draw_pauses(rr_screen *screen, rr_rows *rows, rr_rect rect);
void rr_draw_bands(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect);
void rr_draw_gap(rr_screen *screen, rr_rect rect);

void rr_rows_free(rr_rows *rows);

#endif
