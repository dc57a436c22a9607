/* The few controls and ways to set text that the rest of ui/ is made from. */
#ifndef RR_UI_WIDGETS_H
#define RR_UI_WIDGETS_H

#include "ui/state.h"

void rr_fill(rr_ui *ui, rr_rect rect, rr_color color);
void rr_outline(rr_ui *ui, rr_rect rect, int thickness, rr_color color);
/* Narrows the clip, and returns the old one to be put back. */
rr_rect rr_clip(rr_ui *ui, rr_rect rect);
/* Whether the pointer is on `rect` and on nothing above it. */
bool rr_pointing(const rr_ui *ui, rr_rect rect);
/* Returns rr_pointing. */
bool rr_add_target(rr_ui *ui, rr_rect rect, rr_action action, int64_t number);
/* Any bytes as one safe line, valid until the next call. */
rr_bytes rr_safe(rr_ui *ui, rr_bytes text);
/* Formats the project's own words. Returns where they end. */
int rr_print(rr_ui *ui, int x, int middle, rr_color color, const char *format, ...) RR_PRINTF(5, 6);
void rr_print_right(rr_ui *ui, int right, int middle, rr_color color, const char *text);
/* Cuts safe text to `rect` with an ellipsis, at its start if `keep_end`. Returns where it ends. */
int rr_print_fitted(rr_ui *ui, rr_rect rect, rr_font_style style, rr_color color, rr_bytes text,
                    bool keep_end);
/* Breaks safe text into lines as wide as `line`, which is moved past them. */
void rr_print_wrapped(rr_ui *ui, rr_rect *line, rr_color color, rr_bytes text);
int rr_button_width(rr_ui *ui, const char *label);
/* Returns where the next may start. */
int rr_button(rr_ui *ui, int x, int middle, const char *label, bool on, rr_action action, int64_t number);
/* Makes `rect` scroll under the wheel, and gives the y at which its contents start. */
int rr_scrolling(rr_ui *ui, rr_column_id column, rr_rect rect);
/* Call after drawing the contents, with the y at which they ended. */
void rr_scrolled(rr_ui *ui, rr_column_id column, rr_rect rect, int64_t end);
void rr_draw_progress(rr_ui *ui, rr_rect rect, const char *doing, double share);
/* Takes the first line off `text`. */
rr_bytes rr_next_line(rr_bytes *text);

#endif
