/* The running Ruby thread and fiber, and what rrtrace keeps on each fiber. */
#ifndef RR_CAPTURE_CONTEXT_H
#define RR_CAPTURE_CONTEXT_H

#include "capture/numbering.h"
#include "trace/flight/recorder.h"
#include "vm/threads.h"

/* Exact. Needs the GVL and may allocate. */
rr_context rr_context_ruby(void);

/* What is kept on a Fiber, out of the program's sight. */
typedef struct {
    rr_context context;
    rr_flight_moment reset_point; /* all zero until it is set */
    unsigned untraced;            /* while not 0, rrtrace's own code is running and its calls are left out */
    uint64_t announced;           /* stands for the ActiveSupport event whose span has just begun, or is 0 */
} rr_fiber;

/* The current one. Needs the GVL and may allocate. */
rr_fiber *rr_context_fiber(void);

/* Runs `work` with the current fiber's calls left out of the trace. */
VALUE rr_untraced(VALUE (*work)(VALUE), VALUE argument);

/* Once, when the extension loads. */
void rr_context_define(VALUE native);

#endif
