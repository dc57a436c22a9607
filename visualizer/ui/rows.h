/* Draws one row of bars: calls, thread states, events, or the bands that cross all lanes. It also finds the
 * bar under the pointer, since it alone knows where a bar ended up. */
#ifndef RR_UI_ROWS_H
#define RR_UI_ROWS_H

#include "ui/state.h"

/* Each draws a row of the track in `pieces`. */
void rr_draw_calls(rr_ui *ui, rr_place row, rr_rect rect);
void rr_draw_states(rr_ui *ui, rr_place row, rr_rect rect);
void rr_draw_events(rr_ui *ui, rr_place row, rr_rect rect, int labels_from);
void rr_draw_pauses(rr_ui *ui, rr_rect rect);
void rr_draw_bands(rr_ui *ui, rr_place row, rr_rect rect);
void rr_draw_gap(rr_ui *ui, rr_rect rect);

#endif
