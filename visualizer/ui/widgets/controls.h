/* Buttons, columns that scroll, and progress bars. */
#ifndef RR_UI_WIDGETS_CONTROLS_H
#define RR_UI_WIDGETS_CONTROLS_H

#include "ui/widgets/screen.h"

int rr_button_width(rr_screen *screen, const char *label);
/* Returns where the next may start. */
int rr_button(rr_screen *screen, int x, int middle, const char *label, bool on, rr_action action,
              int64_t number);

typedef struct {
    const char *label, *tip;
    bool on;
    rr_action action;
    int64_t number;
} rr_tool;

/* A button with a tip, in a row that grows to the left. Returns where the next may end. */
int rr_tool_button(rr_screen *screen, int right, int middle, const rr_tool *tool);

/* Makes `rect` scroll under the wheel, and gives the y at which its contents start. `scroll` must last until
 * the next frame. */
int rr_scrolling(rr_screen *screen, int *scroll, rr_rect rect);
/* Call after drawing the contents, with the y at which they ended. */
void rr_scrolled(rr_screen *screen, int *scroll, rr_rect rect, int64_t end);
void rr_draw_progress(rr_screen *screen, rr_rect rect, const char *doing, double share);

#endif
