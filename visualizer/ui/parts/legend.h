/* What the colours and shapes mean. */
#ifndef RR_UI_PARTS_LEGEND_H
#define RR_UI_PARTS_LEGEND_H

#include "ui/parts/style.h"

/* On one line, with as many of the libraries in view as fit before `right`. */
void rr_draw_short_legend(rr_screen *screen, rr_styles *styles, int x, int middle, int right);

/* From `line` down. Returns where it ends. */
int rr_draw_full_legend(rr_screen *screen, rr_rect line);

#endif
