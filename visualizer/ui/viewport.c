#include "ui/viewport.h"

#include <stdio.h>

#include "platform/clock.h"

enum { NARROWEST_VIEW = 100 };                 /* ns */
static const int64_t LIVE_DELAY = 120 * RR_MS; /* the edge stays behind what the collector has yet to write */

static double whole_span(const rr_ui *ui) {
    return fmax((double)(ui->edge - ui->timeline->begin), NARROWEST_VIEW);
}

void rr_set_view(rr_ui *ui, double from, double span) {
    double widest = fmax(whole_span(ui) * 1.25, ui->span);
    ui->span = fmax(fmin(span, widest), NARROWEST_VIEW);
    ui->from =
        fmax(fmin(from, (double)ui->edge - ui->span / 8), (double)ui->timeline->begin - ui->span * 7 / 8);
    ui->following = false;
    ui->moved = true;
}

/* A live view keeps following, about its right edge. */
void rr_zoom(rr_ui *ui, double notches, int x) {
    bool following = ui->following;
    double share = (double)x / RR_MAX(ui->lanes_area.w, 1), fixed = ui->from + share * ui->span;
    rr_set_view(ui, ui->from, ui->span * pow(0.75, notches));
    rr_set_view(ui, fixed - share * ui->span, ui->span);
    ui->following = following;
    ui->moved = !following;
}

void rr_frame_times(rr_ui *ui, int64_t from, int64_t to, double margin) {
    double span = fmax((double)(to - from) * (1 + 2 * margin), NARROWEST_VIEW);
    span = fmin(span, whole_span(ui) * 1.02);
    rr_set_view(ui, ((double)from + (double)to - span) / 2, span);
}

void rr_go_live(rr_ui *ui) {
    rr_set_view(ui, (double)ui->edge - ui->span * 0.98, ui->span);
    ui->following = ui->trace->recording;
    ui->moved = !ui->following;
}

void rr_follow(rr_ui *ui) {
    const rr_trace *trace = ui->trace;
    /* The clock moves the edge while the program is silent. */
    int64_t now =
        trace->recording && trace->wall_origin ? rr_clock_wall_ns() - trace->wall_origin - LIVE_DELAY : 0;
    ui->edge = trace->recording ? RR_MAX(ui->edge, RR_MAX(RR_MIN(now, RR_MAX_TIME), trace->duration))
                                : trace->duration;
    double begin = (double)ui->timeline->begin;
    ui->following &= trace->recording;
    if (ui->following) {
        /* A close view stays on what has been written, where the clock would run ahead of it. */
        int64_t edge = ui->span < (double)(4 * LIVE_DELAY) ? trace->duration : ui->edge;
        ui->from = fmax((double)edge - ui->span * 0.98, begin - ui->span * 0.01);
    } else if (!ui->moved) {
        ui->span = fmax((double)ui->edge - begin, NARROWEST_VIEW) * 1.02;
        ui->from = begin - ui->span * 0.01;
    }
}

double rr_overview_time(const rr_ui *ui, int x) {
    return (double)ui->timeline->begin + rr_overview_extent(ui) * x / RR_MAX(ui->overview_area.w, 1);
}

int64_t rr_tick_step(const rr_ui *ui) {
    double least = ui->span * rr_px(ui, 110) / RR_MAX(ui->lanes_area.w, rr_px(ui, 110));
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
