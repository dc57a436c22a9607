/* The time axis, and the range that is measured on it. */
#ifndef RR_UI_PARTS_RULER_H
#define RR_UI_PARTS_RULER_H

#include "ui/model/measure.h"
#include "ui/widgets/screen.h"

void rr_draw_ruler(rr_screen *screen, const rr_viewport *view, const rr_measure *measure, rr_rect area);

#endif
