/* Work that reads many chunks runs on a thread of its own, against a snapshot of the trace's tables, so that
 * the window keeps drawing and the trace keeps growing. A kind of task is a struct that begins with rr_task.
 */
#ifndef RR_WORK_TASK_H
#define RR_WORK_TASK_H

#include <stdatomic.h>

#include "timeline/thread.h"
#include "trace/read/walker.h"

typedef struct rr_task {
    void (*run)(struct rr_task *task);
    void (*release)(struct rr_task *task); /* frees what `run` made */
    const char *doing;                     /* "Searching" */

    rr_trace trace;
    _Atomic float progress; /* from 0 to 1 */
    atomic_bool cancelled, done;
    rr_error problem; /* with the last chunk that could not be read; empty if none */
    rr_wake wake;
    pthread_t thread;
} rr_task;

/* `task` comes from rr_alloc. The trace must stay open until the task is freed. */
void rr_task_start(rr_task *task, const rr_trace *trace, rr_wake wake);

/* Whether its results may be read. False for NULL. */
static inline bool rr_task_done(const void *task) {
    return task && atomic_load(&((const rr_task *)task)->done);
}

/* Cancels it first. Takes NULL. */
void rr_task_free(void *task);

/* For `run`: walks a chunk and notes that the task is `done` of `total` along. False once it is cancelled. */
bool rr_task_walk(rr_task *task, rr_walker *walker, size_t chunk, size_t done, size_t total);

#endif
