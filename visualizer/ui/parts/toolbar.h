/* The top line: what this is, the search box, and a button for each thing that a newcomer should find. */
#ifndef RR_UI_PARTS_TOOLBAR_H
#define RR_UI_PARTS_TOOLBAR_H

#include "ui/model/find.h"
#include "ui/model/units.h"
#include "ui/widgets/screen.h"

typedef struct {
    const rr_timeline *timeline;
    const rr_viewport *view;
    const rr_measure *measure;
    const rr_find *find;
    const rr_panel_layout *panel;
    const rr_units *units;
    const char *name;
} rr_toolbar;

void rr_draw_toolbar(rr_screen *screen, const rr_toolbar *toolbar, rr_rect rect);

#endif
