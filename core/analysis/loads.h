/* How long the loading of each file took. Its own time is what is left without the files that it loaded. */
#ifndef RR_ANALYSIS_LOADS_H
#define RR_ANALYSIS_LOADS_H

#include "analysis/stats.h"
#include "trace/read/reading.h"

/* `rows` gives each name's row in `stats`, or RR_STATS_SKIP. It makes a walk only if the trace has loads.
 * Returns the time of all of them, listed or not. */
int64_t rr_loads_collect(rr_stats *stats, rr_reading *reading, const uint32_t *rows);

#endif
