/* The parts of the picture, which ui.c puts together. Each is in the file of its name; the tooltip is in
 * overlay.c. */
#ifndef RR_UI_PARTS_H
#define RR_UI_PARTS_H

#include "ui/state.h"

void rr_draw_canvas(rr_ui *ui);
void rr_draw_overview(rr_ui *ui);
void rr_draw_ruler(rr_ui *ui);
void rr_draw_toolbar(rr_ui *ui, rr_rect rect);
void rr_draw_status(rr_ui *ui, rr_rect rect);
void rr_draw_panel(rr_ui *ui, rr_rect rect);
void rr_draw_span_panel(rr_ui *ui, rr_rect rect);
void rr_draw_range_panel(rr_ui *ui, rr_rect rect);
void rr_draw_overlay(rr_ui *ui);
void rr_draw_tooltip(rr_ui *ui);

#endif
