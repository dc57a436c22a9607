/* Where the time of a range went: totals for each method, and a tree of call paths for a flame graph. */
#ifndef RR_WORK_RANGE_PROFILE_H
#define RR_WORK_RANGE_PROFILE_H

#include "analysis/stats.h"
#include "timeline/fold.h"
#include "work/range.h"

/* Past this many call paths, the time of new ones stays with their callers. */
enum { RR_MOST_PATHS = 1 << 19 };

/* Path 0 is the root, and 0 also means "none". Children are linked from the longest down. */
typedef struct {
    uint32_t name, parent, child, sibling;
    int64_t total_ns;
    uint64_t calls;
} rr_path;

typedef struct {
    rr_task task;
    rr_range range;
    rr_stats stats;
    RR_ARRAY(uint32_t) methods; /* the names that were called, in the caller's order */
    RR_ARRAY(rr_path) paths;    /* empty unless asked for */

    rr_map path_of; /* private from here */
    rr_folding folding;
} rr_range_profile;

rr_range_profile *rr_range_profile_start(rr_timeline *timeline, int64_t from, int64_t to, bool paths,
                                         rr_wake wake);

typedef enum {
    RR_BY_NAME,
    RR_BY_CALLS,
    RR_BY_TOTAL,
    RR_BY_SELF,
    RR_BY_MEDIAN,
    RR_BY_MAX,
    RR_ORDERS
} rr_order_by;

/* A method's figure. Not for RR_BY_NAME. */
int64_t rr_range_profile_figure(const rr_range_profile *profile, uint32_t name, rr_order_by column);

/* Names rise and figures fall, unless `reversed`. */
void rr_range_profile_sort(rr_range_profile *profile, rr_order_by column, bool reversed);

#endif
