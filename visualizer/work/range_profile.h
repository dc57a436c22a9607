/* Where the time of a range went, or its allocations: totals for each method, and a tree of call paths for a
 * flame graph. Exact calls and estimates are never added together. */
#ifndef RR_WORK_RANGE_PROFILE_H
#define RR_WORK_RANGE_PROFILE_H

#include "analysis/stats.h"
#include "work/estimates.h"

typedef struct {
    rr_task task;
    rr_range range;
    rr_profile_options options;
    rr_stats stats;             /* of calls. A system call, GC or span is no part of its caller's self time */
    rr_estimates estimates;     /* of the other sources */
    RR_ARRAY(uint32_t) methods; /* the names that have figures, in the caller's order */
    rr_paths paths;             /* empty unless asked for */
} rr_range_profile;

rr_range_profile *rr_range_profile_start(rr_timeline *timeline, int64_t from, int64_t to,
                                         rr_profile_options options, rr_wake wake);

typedef enum {
    RR_BY_NAME,
    RR_BY_CALLS,
    RR_BY_TOTAL,
    RR_BY_SELF,
    RR_BY_MEDIAN,
    RR_BY_MAX,
    RR_ORDERS
} rr_order_by;

/* A method's figure. Not for RR_BY_NAME, and only calls have a median and a slowest. */
int64_t rr_range_profile_figure(const rr_range_profile *profile, uint32_t name, rr_order_by column);

/* Names rise and figures fall, unless `reversed`. */
void rr_range_profile_sort(rr_range_profile *profile, rr_order_by column, bool reversed);

#endif
