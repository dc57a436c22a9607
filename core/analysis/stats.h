/* Per-name totals: how often, how long, and how the durations spread. Feed it from a walker's callbacks.
 * Memory follows the number of names, not of calls. */
#ifndef RR_ANALYSIS_STATS_H
#define RR_ANALYSIS_STATS_H

#include "analysis/histogram.h"
#include "base/map.h"
#include "trace/read/walker.h"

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

/* The usual case of each, for a visitor that must not pay for a call. If one returns false it has done
 * nothing, and the whole function is needed. A name's slowest call so far is never usual. */
RR_INLINE bool rr_stats_enter_usual(rr_stats *stats, const rr_span *span) {
    if (RR_UNLIKELY(span->name >= stats->names.count)) return false;
    rr_name_stats *name = &stats->names.items[span->name];
    if (RR_UNLIKELY(name->open_track != span->track)) return false;
    name->open_count++;
    return true;
}

RR_INLINE bool rr_stats_leave_usual(rr_stats *stats, const rr_span *span) {
    rr_name_stats *name = &stats->names.items[span->name];
    int64_t duration = span->end - span->start;
    if (RR_UNLIKELY(name->open_track != span->track || !rr_histogram_add_usual(&name->durations, duration)))
        return false;
    rr_stats_add(&name->self_ns, duration - span->away_ns - span->callee_ns);
    if (--name->open_count == 0) rr_stats_add(&name->total_ns, duration);
    return true;
}

/* Counts a span under `id` in place of the span's name; or not at all, for RR_STATS_SKIP. */
#define RR_STATS_SKIP UINT32_MAX
void rr_stats_enter_as(rr_stats *stats, const rr_span *span, uint32_t id);
void rr_stats_leave_as(rr_stats *stats, const rr_span *span, uint32_t id);

void rr_stats_free(rr_stats *stats);

#endif
