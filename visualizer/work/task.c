#include "work/task.h"

#define DETACH(array)                                                                                        \
    ((array).capacity = (array).count,                                                                       \
     (array).items = (array).count ? rr_copy((array).items, (array).count * sizeof *(array).items) : NULL)

static void *run(void *context) {
    rr_task *task = context;
    task->run(task);
    atomic_store(&task->done, true);
    task->wake();
    return NULL;
}

void rr_task_start(rr_task *task, const rr_trace *trace, rr_wake wake) {
    /* A refresh moves the tables, but not the text that they point to. */
    task->trace = *trace;
    DETACH(task->trace.names);
    DETACH(task->trace.processes);
    DETACH(task->trace.threads);
    DETACH(task->trace.tracks);
    DETACH(task->trace.notes);
    DETACH(task->trace.stacks);
    DETACH(task->trace.chunks);
    memset(&task->trace.warnings, 0, sizeof task->trace.warnings);
    memset(&task->trace.owned, 0, sizeof task->trace.owned);
    task->wake = wake;
    task->thread = rr_thread_start(run, task);
}

void rr_task_free(void *any_task) {
    rr_task *task = any_task;
    if (!task) return;
    atomic_store(&task->cancelled, true);
    pthread_join(task->thread, NULL);
    task->release(task);
    free(task->trace.names.items);
    free(task->trace.processes.items);
    free(task->trace.threads.items);
    free(task->trace.tracks.items);
    free(task->trace.notes.items);
    free(task->trace.stacks.items);
    free(task->trace.chunks.items);
    free(task);
}

bool rr_task_walk(rr_task *task, rr_walker *walker, size_t chunk, size_t done, size_t total) {
    if (atomic_load(&task->cancelled)) return false;
    rr_walker_chunk(walker, chunk, &task->problem);
    atomic_store(&task->progress, (float)done / (float)RR_MAX(total, 1));
    return true;
}
