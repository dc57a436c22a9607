/* The frame of the panel below the lanes: its edge, tabs and heading. */
#ifndef RR_UI_PARTS_PANEL_H
#define RR_UI_PARTS_PANEL_H

#include "ui/parts/matches_panel.h"
#include "ui/parts/range_panel.h"
#include "ui/parts/span_panel.h"

typedef struct {
    const rr_panel_layout *layout;

    rr_span_panel span;
    rr_range_panel range;
    rr_matches_panel matches;
} rr_panel;

void rr_draw_panel(rr_screen *screen, rr_panel *panel, rr_rect rect);

#endif
