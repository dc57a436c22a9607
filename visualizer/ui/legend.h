/* What the colours and shapes mean. */
#ifndef RR_UI_LEGEND_H
#define RR_UI_LEGEND_H

#include "ui/state.h"

/* On one line, with as many of the libraries in view as fit before `right`. */
void rr_draw_short_legend(rr_ui *ui, int x, int middle, int right);

/* From `line` down. Returns where it ends. */
int rr_draw_full_legend(rr_ui *ui, rr_rect line);

#endif
