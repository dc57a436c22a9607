/* The stretch of time in view: how it moves, and how times become positions and labels. */
#ifndef RR_UI_VIEWPORT_H
#define RR_UI_VIEWPORT_H

#include "ui/state.h"

enum { RR_OUTSIDE = 64 }; /* pixels beyond each side of the view that positions are cut to */

static inline double rr_x_of(const rr_ui *ui, int64_t time) {
    return ((double)time - ui->from) * ui->lanes_area.w / ui->span;
}

/* Safe to use as a position, however far outside the view the time is. */
static inline int rr_column_of(const rr_ui *ui, int64_t time) {
    return (int)floor(fmax(-RR_OUTSIDE, fmin(rr_x_of(ui, time), ui->lanes_area.w + RR_OUTSIDE)));
}

static inline int64_t rr_time_at(const rr_ui *ui, double x) {
    return (int64_t)(ui->from + x * ui->span / RR_MAX(ui->lanes_area.w, 1));
}

static inline double rr_overview_extent(const rr_ui *ui) {
    return (double)RR_MAX(ui->edge - ui->timeline->begin, 1);
}

double rr_overview_time(const rr_ui *ui, int x);

/* Stops following, and keeps a part of the trace in view. */
void rr_set_view(rr_ui *ui, double from, double span);
void rr_zoom(rr_ui *ui, double notches, int x);
/* `margin` is the share of the length that is added on each side. */
void rr_frame_times(rr_ui *ui, int64_t from, int64_t to, double margin);
void rr_go_live(rr_ui *ui);
/* Each frame: moves the edge, and the view unless the user has. */
void rr_follow(rr_ui *ui);

/* The time between the ruler's labels. */
int64_t rr_tick_step(const rr_ui *ui);
/* A time since the trace began, with enough digits to tell it from one `step` later. */
rr_short_text rr_text_time(int64_t time, int64_t step);

#endif
