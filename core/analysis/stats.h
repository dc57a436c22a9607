/* Per-name totals: how often, how long, and how the durations spread. Feed it from a walker's callbacks.
 * Memory follows the number of names, not of calls. */
#ifndef RR_STATS_H
#define RR_STATS_H

#include "analysis/histogram.h"
#include "base/map.h"
#include "trace/walker.h"

typedef struct {
    int64_t total_ns; /* a call inside another call of the same name on its fiber adds nothing */
    int64_t self_ns;
    rr_histogram durations; /* its `count` is the number of calls */
    int64_t slowest_start;
    uint32_t slowest_track;

    uint32_t open_track, open_count, open_elsewhere; /* private */
} rr_name_stats;

/* A zeroed one is empty. */
typedef struct {
    RR_ARRAY(rr_name_stats) names; /* by name id; may be shorter than the trace's table */
    rr_map open;                   /* private */
} rr_stats;

/* Sums wrap instead of overflowing, which only a forged file can make them do. */
static inline void rr_stats_add(int64_t *sum, int64_t ns) {
    *sum = (int64_t)((uint64_t)*sum + (uint64_t)ns);
}

/* Call both for a span, or neither. */
void rr_stats_enter(rr_stats *stats, const rr_span *span);
void rr_stats_leave(rr_stats *stats, const rr_span *span);

/* The same, counted under `id` in place of the span's name; or not at all, for RR_STATS_SKIP. */
#define RR_STATS_SKIP UINT32_MAX
void rr_stats_enter_as(rr_stats *stats, const rr_span *span, uint32_t id);
void rr_stats_leave_as(rr_stats *stats, const rr_span *span, uint32_t id);

/* Walks a whole trace into `stats`. */
void rr_stats_collect(rr_stats *stats, rr_trace *trace);

void rr_stats_free(rr_stats *stats);

#endif
