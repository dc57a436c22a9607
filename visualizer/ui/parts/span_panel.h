/* The selected span in four columns: its facts, its callers, its source, and how its method's calls spread.
 */
#ifndef RR_UI_PARTS_SPAN_PANEL_H
#define RR_UI_PARTS_SPAN_PANEL_H

#include "ui/model/facts.h"
#include "ui/model/selection.h"
#include "ui/parts/style.h"

typedef struct {
    const rr_trace *trace;
    const rr_selection *selection;
    rr_styles *styles;
    rr_facts *facts;

    uint64_t shown; /* the selection's `changes` */
    int facts_scroll, callers_scroll, source_scroll;
} rr_span_panel;

void rr_draw_span_panel(rr_screen *screen, rr_span_panel *panel, rr_rect rect);

#endif
