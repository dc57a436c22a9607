/* The bottom line: the legend of what is in view, work in progress, and anything that the user must be told.
 */
#ifndef RR_UI_PARTS_STATUS_H
#define RR_UI_PARTS_STATUS_H

#include "ui/model/find.h"
#include "ui/model/saving.h"
#include "ui/parts/style.h"

typedef struct {
    const rr_timeline *timeline;
    const rr_messages *messages;
    const rr_saving *saving;
    const rr_find *find;
    rr_styles *styles;
} rr_status_bar;

void rr_draw_status(rr_screen *screen, const rr_status_bar *status, rr_rect rect);

#endif
