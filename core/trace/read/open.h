/* Opens a trace file and keeps up with it as it grows. This reads the catalog and the chunks' headers. */
#ifndef RR_TRACE_READ_OPEN_H
#define RR_TRACE_READ_OPEN_H

#include "trace/read/trace.h"

/* Opens a file, first waiting for its collector to write out all that has happened so far. NULL on failure.
 */
rr_trace *rr_trace_open(const char *path, rr_error *error);

/* Opens a file that may still be growing, at once. Takes over `fd`, which must not share its open file
 * description with the collector's: the collector's lock is how `recording` is known. An empty file that is
 * being recorded is an empty trace. `path` is for messages. */
rr_trace *rr_trace_follow(int fd, const char *path, rr_error *error);

/* The same, but reads nothing before the first refresh: the file may still hold an older trace. */
rr_trace *rr_trace_expect(int fd, const char *path);

/* Takes in the blocks that were added since the last look. True if anything changed. */
bool rr_trace_refresh(rr_trace *trace);

#endif
