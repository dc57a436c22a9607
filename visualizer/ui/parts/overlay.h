/* What covers the rest: the help, or the trace's notes. */
#ifndef RR_UI_PARTS_OVERLAY_H
#define RR_UI_PARTS_OVERLAY_H

#include "ui/model/messages.h"
#include "ui/widgets/screen.h"

typedef enum { RR_OVERLAY_NONE, RR_OVERLAY_HELP, RR_OVERLAY_NOTES } rr_overlay_page;

typedef struct {
    const rr_trace *trace;
    const rr_messages *messages;
    const rr_binding *bindings;

    rr_overlay_page page;
    int scroll;
} rr_overlay;

/* Opens a page, or closes it if it is open. RR_OVERLAY_NONE closes any. */
void rr_overlay_toggle(rr_overlay *overlay, rr_overlay_page page);

void rr_draw_overlay(rr_screen *screen, rr_overlay *overlay);

#endif
