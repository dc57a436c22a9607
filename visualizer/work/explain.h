/* `rrtrace explain` as a task: why a method's slowest call was slower than its usual one. */
#ifndef RR_WORK_EXPLAIN_H
#define RR_WORK_EXPLAIN_H

#include "work/task.h"

typedef struct rr_explain_task {
    rr_task task;
    uint32_t name;
    rr_buffer text; /* safe lines: the explanation, or why there is none */

    size_t chunks_walked; /* private */
} rr_explain_task;

rr_explain_task *rr_explain_start(const rr_trace *trace, uint32_t name, rr_wake wake);

#endif
