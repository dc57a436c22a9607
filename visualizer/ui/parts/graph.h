/* A counter's values over the times in view. Its height runs from their lowest to their highest. */
#ifndef RR_UI_PARTS_GRAPH_H
#define RR_UI_PARTS_GRAPH_H

#include "ui/parts/rows.h"

/* `rows` has the pieces of the counter with this name. */
void rr_draw_graph(rr_screen *screen, rr_rows *rows, const char *name, rr_rect rect);

#endif
