#include "work/inspect.h"

/* GC and gaps are drawn for the whole process, so their track is not known. */
static bool is_wanted(const rr_inspection *in, const rr_span *span) {
    return span->start == in->place.bar.start && span->name == in->place.bar.name && !in->found &&
           (span->track == in->place.track || in->place.track == RR_WHOLE_PROCESS);
}

static void on_end(void *context, rr_span *span) {
    rr_inspection *in = context;
    if (!is_wanted(in, span)) return;
    /* A recursive call can start in the same nanosecond as its caller. */
    if (!in->finishing && span->end < in->place.bar.end && span->depth && is_wanted(in, span - 1)) return;
    in->found = true;
    in->span = *span;
    rr_buffer_append(&in->details, span->details.data, span->details.size);
    in->span.details = rr_buffer_bytes(&in->details);
    for (uint32_t up = 1; up <= span->depth; up++) *RR_PUSH(in->callers) = (span - up)->name;
}

static void run(rr_task *task) {
    rr_inspection *in = (rr_inspection *)task;
    const rr_bar *bar = &in->place.bar;
    rr_walker *walker = rr_walker_new(&task->trace, &(rr_visitor){.leave = on_end, .instant = on_end}, in);
    for (size_t i = 0; i < task->trace.chunks.count && !in->found; i++) {
        const rr_chunk_meta *meta = &task->trace.chunks.items[i].meta;
        if (meta->process != in->place.process || meta->end < bar->start) continue;
        if (meta->begin > bar->end && !(bar->flags & RR_BAR_GOES_ON)) break;
        if (!rr_task_walk(task, walker, i, (size_t)(meta->end - bar->start), (size_t)(bar->end - bar->start)))
            break;
    }
    in->finishing = true;
    rr_walker_finish(walker);
    rr_walker_free(walker);
}

static void release(rr_task *task) {
    rr_inspection *in = (rr_inspection *)task;
    free(in->callers.items);
    rr_buffer_free(&in->details);
}

rr_inspection *rr_inspect_start(const rr_trace *trace, const rr_place *place, rr_wake wake) {
    rr_inspection *in = rr_alloc(sizeof *in);
    in->task = (rr_task){.run = run, .release = release, .doing = "Reading the span"};
    in->place = *place;
    rr_task_start(&in->task, trace, wake);
    return in;
}
