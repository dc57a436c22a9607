/* The whole trace in a strip, with the present view marked. Its height is how deep the busy stacks were: a
 * thread that only waits adds nothing, so a stall shows as a valley. */
#ifndef RR_UI_PARTS_OVERVIEW_H
#define RR_UI_PARTS_OVERVIEW_H

#include "ui/model/find.h"
#include "ui/model/measure.h"
#include "ui/parts/style.h"

typedef struct {
    uint32_t depth;
    rr_color color;
} rr_peak;

typedef struct {
    rr_timeline *timeline;
    const rr_viewport *view;
    const rr_styles *styles;
    const rr_measure *measure;
    const rr_find *find;

    RR_ARRAY(rr_peak) peaks;
    struct {
        uint64_t taken, restarts; /* the timeline's */
        int64_t edge;
        const rr_theme *theme;
        bool blurred;
    } made_from;
    rr_tiles tiles; /* scratch */
} rr_overview;

void rr_draw_overview(rr_screen *screen, rr_overview *overview, rr_rect area);
void rr_overview_free(rr_overview *overview);

#endif
