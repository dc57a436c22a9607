/* Everything that `rrtrace report` shows, from one walk. Memory follows the number of names, stacks and open
 * spans.
 */
#ifndef RR_ANALYSIS_PROFILE_H
#define RR_ANALYSIS_PROFILE_H

#include "analysis/activity.h"
#include "analysis/caveats.h"
#include "analysis/sampled.h"
#include "analysis/stats.h"
#include "trace/read/reading.h"

/* Where one call's time went. With `away_ns`, the parts add up to its duration. GC includes the time that it
 * waited for the GVL while another thread collected. */
typedef struct {
    int64_t ns[RR_ACTIVITIES];
    int64_t away_ns; /* its fiber was switched out */
} rr_split;

typedef struct {
    rr_stats stats;    /* has an entry for each of the trace's names */
    rr_split *slowest; /* by name: the call that `stats` names as slowest */
    rr_stats groups;   /* by group, of those that had calls */
    rr_sampled sampled;
    rr_caveats caveats;
    bool gvl_inferred; /* some wait for the GVL was deduced, not recorded */
} rr_profile;

/* `groups` is NULL, or gives each name's group or RR_STATS_SKIP. A group is counted like one recursive
 * method. */
void rr_profile_collect(rr_profile *profile, rr_reading *reading, const uint32_t *groups);

void rr_profile_free(rr_profile *profile);

#endif
