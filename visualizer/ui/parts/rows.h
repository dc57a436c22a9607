/* Draws one row of bars: calls, thread states, events, or the bands that cross all lanes. It also finds the
 * bar under the pointer, since it alone knows where a bar ended up. */
#ifndef RR_UI_PARTS_ROWS_H
#define RR_UI_PARTS_ROWS_H

#include "timeline/navigate.h"
#include "ui/model/viewport.h"
#include "ui/parts/style.h"

/* A row's wide calls, as a run in rr_rows.wide_calls. */
typedef struct {
    bool known;
    size_t first, end;
} rr_wide_row;

typedef struct {
    const rr_viewport *view;
    rr_styles *styles;

    /* The caller sets these before it draws. */
    const rr_place *selected; /* NULL for none */
    rr_query query;
    rr_pieces pieces, sampled; /* of one track, and of its sampled frames */

    bool hovering;
    rr_place hovered;
    rr_bars bars, frames, wide_calls; /* scratch */
    RR_ARRAY(rr_wide_row) wide_rows;
} rr_rows;

/* Sets the pieces to those of a track. */
void rr_rows_use(rr_rows *rows, const rr_tiles *tiles, uint32_t track);

/* Each draws a row of that track. Calls are drawn over the frames that were sampled in their row. */
void rr_draw_calls(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect);
void rr_draw_states(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect);
void rr_draw_events(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect, int labels_from);
void rr_draw_pauses(rr_screen *screen, rr_rows *rows, rr_rect rect);
void rr_draw_bands(rr_screen *screen, rr_rows *rows, rr_place row, rr_rect rect);
void rr_draw_gap(rr_screen *screen, rr_rect rect);

void rr_rows_free(rr_rows *rows);

#endif
