/* The times in view: how they move, and how they become positions and labels. */
#ifndef RR_UI_MODEL_VIEWPORT_H
#define RR_UI_MODEL_VIEWPORT_H

#include <math.h>

#include "base/text.h"
#include "timeline/timeline.h"

/* Until the user moves it, it follows a recording and then shows the whole trace. */
typedef struct {
    const rr_timeline *timeline;
    double from, span;
    bool following, moved;
    int64_t edge; /* the latest time */
    int width;    /* in pixels */
} rr_viewport;

rr_viewport rr_viewport_of(const rr_timeline *timeline);

enum { RR_OUTSIDE = 64 }; /* pixels beyond each side of the view that positions are cut to */

static inline double rr_x_of(const rr_viewport *view, int64_t time) {
    return ((double)time - view->from) * view->width / view->span;
}

/* Safe to use as a position, however far outside the view the time is. */
static inline int rr_column_of(const rr_viewport *view, int64_t time) {
    return (int)floor(fmax(-RR_OUTSIDE, fmin(rr_x_of(view, time), view->width + RR_OUTSIDE)));
}

static inline int64_t rr_time_at(const rr_viewport *view, double x) {
    return (int64_t)(view->from + x * view->span / RR_MAX(view->width, 1));
}

/* What is in view, in cells between one and two pixels wide. */
static inline rr_query rr_query_of(const rr_viewport *view) {
    return (rr_query){rr_time_at(view, -8), rr_time_at(view, view->width + 8),
                      rr_grain_of((int64_t)(2 * view->span / view->width)), 0};
}

static inline double rr_overview_extent(const rr_viewport *view) {
    return (double)RR_MAX(view->edge - view->timeline->begin, 1);
}

double rr_overview_time(const rr_viewport *view, int x);

/* Stops following, and keeps a part of the trace in view. */
void rr_set_view(rr_viewport *view, double from, double span);
void rr_zoom(rr_viewport *view, double notches, int x);
/* `margin` is the share of the length that is added on each side. */
void rr_frame_times(rr_viewport *view, int64_t from, int64_t to, double margin);
void rr_pan(rr_viewport *view, double share);
void rr_show_all(rr_viewport *view);
void rr_go_live(rr_viewport *view);
/* Stays where it is. */
void rr_stop_following(rr_viewport *view);
void rr_toggle_pause(rr_viewport *view);
/* Each frame: moves the edge, and the view unless the user has. */
void rr_follow(rr_viewport *view);

enum { RR_TICK_GAP = 110 }; /* before scaling */

/* The time between the ruler's labels, which are at least `gap` pixels apart. */
int64_t rr_tick_step(const rr_viewport *view, int gap);
/* A time since the trace began, with enough digits to tell it from one `step` later. */
rr_short_text rr_text_time(int64_t time, int64_t step);

#endif
