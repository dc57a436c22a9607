/* What the search found, in the order of time. */
#ifndef RR_UI_PARTS_MATCHES_PANEL_H
#define RR_UI_PARTS_MATCHES_PANEL_H

#include "ui/model/find.h"
#include "ui/parts/style.h"

typedef struct {
    const rr_trace *trace;
    const rr_find *find;
    rr_styles *styles;

    int scroll;
} rr_matches_panel;

/* Appends how many there are. */
void rr_describe_matches(rr_buffer *out, const rr_matches_panel *panel);

void rr_draw_matches_panel(rr_screen *screen, rr_matches_panel *panel, rr_rect rect);

#endif
