/* Which code in a trace is the user's own: what `only:` named, or else what lies in the program's folder and
 * is not an installed gem, less what `except:` named. Only paths are looked at, never the disk.
 *
 * Answers are remembered, so one thread uses it at a time. The trace may grow meanwhile. */
#ifndef RR_ANALYSIS_OWN_CODE_H
#define RR_ANALYSIS_OWN_CODE_H

#include "trace/read/trace.h"

typedef struct rr_own_code rr_own_code;

/* `glob` takes the place of all that the trace says, unless it is NULL. The trace must outlive the result. */
rr_own_code *rr_own_code_new(const rr_trace *trace, const char *glob);
void rr_own_code_free(rr_own_code *own);

bool rr_own_code_has_path(const rr_own_code *own, const char *path);

/* The same for the path of a name, such as a call's or a frame's. */
bool rr_own_code_has_name(rr_own_code *own, uint32_t name);

/* `stack` without the frames above its innermost own one, whose name rr_trace_stack then gives. 0 if none of
 * its frames is the user's. */
uint32_t rr_own_code_in_stack(rr_own_code *own, uint32_t stack);

#endif
