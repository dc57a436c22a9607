/* `rrtrace explain` as a task: why a call was slower than its method's usual one. Of a sampled frame, it
 * says where all of its method's time went. */
#ifndef RR_WORK_EXPLAIN_H
#define RR_WORK_EXPLAIN_H

#include "timeline/navigate.h"
#include "work/task.h"

typedef struct rr_explain_task {
    rr_task task;
    rr_place place;
    rr_buffer text; /* safe lines: the explanation, or why there is none */

    size_t chunks_walked; /* private */
} rr_explain_task;

rr_explain_task *rr_explain_start(const rr_trace *trace, const rr_place *place, rr_wake wake);

#endif
