/* Several traces as one, so that a command which reads one trace can read a folder. They are copied end to
 * end into a temporary file, one at a time, and names and stacks that they share are stored once.
 *
 * Saves from one server overlap, since each also holds the requests that ran beside its own. So a save gives
 * only the threads of its units (why/why.h), and no time is counted twice. */
#ifndef RR_CLI_MERGED_H
#define RR_CLI_MERGED_H

#include "cli/inputs.h"
#include "why/why.h"

/* Is shown each file that goes in. */
typedef void rr_merge_watcher(void *context, const rr_trace *trace, const rr_why *why);

/* Reads all of `inputs`. One file alone is opened as it is, and not shown to `watcher`, which may be NULL.
 * Close the result with rr_command_close. Says why and exits with RR_EXIT_FAILURE if that cannot be done. */
rr_reading *rr_merged_open(rr_inputs *inputs, rr_merge_watcher *watcher, void *context);

#endif
