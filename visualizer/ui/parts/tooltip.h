/* The box beside the pointer. */
#ifndef RR_UI_PARTS_TOOLTIP_H
#define RR_UI_PARTS_TOOLTIP_H

#include "ui/model/facts.h"
#include "ui/widgets/screen.h"

/* Shows the screen's tip, or else the facts of `hovered`, which may be NULL. */
void rr_draw_tooltip(rr_screen *screen, rr_facts *facts, const rr_place *hovered);

#endif
