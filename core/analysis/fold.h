/* Exact calls as seen from the user's own code. */
#ifndef RR_ANALYSIS_FOLD_H
#define RR_ANALYSIS_FOLD_H

#include "analysis/stats.h"
#include "trace/read/reading.h"

/* Walks the trace, and makes the self time of each of the user's methods include its calls into gems and
 * Ruby, up to where they call the user's code again. `stats` has an entry for each name, and `glob` is as for
 * rr_own_code_new. The result says by name which calls are the user's, and the caller frees it. */
bool *rr_fold_gems(rr_stats *stats, rr_reading *reading, const char *glob);

#endif
