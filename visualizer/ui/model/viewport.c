#include "ui/model/viewport.h"

#include <stdio.h>

#include "platform/clock.h"

enum { NARROWEST_VIEW = 100 };                 /* ns */
static const int64_t LIVE_DELAY = 120 * RR_MS; /* the edge stays behind what the collector has yet to write */
static const int64_t LIVE_SPAN = 2000 * RR_MS;

rr_viewport rr_viewport_of(const rr_timeline *timeline) {
    return (rr_viewport){.timeline = timeline,
                         .span = (double)LIVE_SPAN,
                         .following = timeline->trace->recording,
                         .edge = timeline->trace->duration};
}

static double whole_span(const rr_viewport *view) {
    return fmax((double)(view->edge - view->timeline->begin), NARROWEST_VIEW);
}

void rr_set_view(rr_viewport *view, double from, double span) {
    double widest = fmax(whole_span(view) * 1.25, view->span);
    view->span = fmax(fmin(span, widest), NARROWEST_VIEW);
    view->from = fmax(fmin(from, (double)view->edge - view->span / 8),
                      (double)view->timeline->begin - view->span * 7 / 8);
    view->following = false;
    view->moved = true;
}

/* A live view keeps following, about its right edge. */
void rr_zoom(rr_viewport *view, double notches, int x) {
    bool following = view->following;
    double share = (double)x / RR_MAX(view->width, 1), fixed = view->from + share * view->span;
    rr_set_view(view, view->from, view->span * pow(0.75, notches));
    rr_set_view(view, fixed - share * view->span, view->span);
    view->following = following;
    view->moved = !following;
}

void rr_frame_times(rr_viewport *view, int64_t from, int64_t to, double margin) {
    double span = fmax((double)(to - from) * (1 + 2 * margin), NARROWEST_VIEW);
    span = fmin(span, whole_span(view) * 1.02);
    rr_set_view(view, ((double)from + (double)to - span) / 2, span);
}

void rr_go_live(rr_viewport *view) {
    rr_set_view(view, (double)view->edge - view->span * 0.98, view->span);
    view->following = view->timeline->trace->recording;
    view->moved = !view->following;
}

void rr_pan(rr_viewport *view, double share) {
    rr_set_view(view, view->from + share * view->span, view->span);
}

void rr_show_all(rr_viewport *view) {
    view->following = view->moved = false;
}

void rr_stop_following(rr_viewport *view) {
    rr_set_view(view, view->from, view->span);
}

void rr_toggle_pause(rr_viewport *view) {
    if (view->following)
        rr_stop_following(view);
    else if (view->timeline->trace->recording)
        rr_go_live(view);
}

void rr_follow(rr_viewport *view) {
    const rr_trace *trace = view->timeline->trace;
    /* The clock moves the edge while the program is silent. */
    int64_t now =
        trace->recording && trace->wall_origin ? rr_clock_wall_ns() - trace->wall_origin - LIVE_DELAY : 0;
    view->edge = trace->recording ? RR_MAX(view->edge, RR_MAX(RR_MIN(now, RR_MAX_TIME), trace->duration))
                                  : trace->duration;
    double begin = (double)view->timeline->begin;
    view->following &= trace->recording;
    if (view->following) {
        /* A close view stays on what has been written, where the clock would run ahead of it. */
        int64_t edge = view->span < (double)(4 * LIVE_DELAY) ? trace->duration : view->edge;
        view->from = fmax((double)edge - view->span * 0.98, begin - view->span * 0.01);
    } else if (!view->moved) {
        view->span = fmax((double)view->edge - begin, NARROWEST_VIEW) * 1.02;
        view->from = begin - view->span * 0.01;
    }
}

double rr_overview_time(const rr_viewport *view, int x) {
    return (double)view->timeline->begin + rr_overview_extent(view) * x / RR_MAX(view->width, 1);
}

int64_t rr_tick_step(const rr_viewport *view, int gap) {
    double least = view->span * gap / RR_MAX(view->width, gap);
    for (int64_t power = 1;; power *= 10) {
        if ((double)power >= least) return power;
        if ((double)power * 2 >= least) return power * 2;
        if ((double)power * 5 >= least) return power * 5;
    }
}

rr_short_text rr_text_time(int64_t time, int64_t step) {
    static const char *const units[] = {"ns", "µs", "ms", "s"};
    int unit = 0, decimals = 0;
    int64_t size = 1;
    for (; unit < 3 && RR_MAX(time, step) >= size * 1000; unit++) size *= 1000;
    for (int64_t digit = size; digit > step; digit /= 10) decimals++;
    rr_short_text result;
    snprintf(result.text, sizeof result.text, "%.*f %s", RR_MIN(decimals, 9), (double)time / (double)size,
             units[unit]);
    return result;
}
