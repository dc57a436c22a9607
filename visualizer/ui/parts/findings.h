/* Beside the lanes: the open unit's sentence, and the causes that its time is split into. */
#ifndef RR_UI_PARTS_FINDINGS_H
#define RR_UI_PARTS_FINDINGS_H

#include "ui/model/units.h"

typedef struct {
    const rr_units *units;

    const rr_why_unit *shown;
    int scroll;
} rr_findings_bar;

/* `listed` is how many units the list has to go back to. */
void rr_draw_findings(rr_screen *screen, rr_findings_bar *bar, size_t listed, rr_rect rect);

#endif
