#include "work/inspect.h"

#include "wire/details.h"

enum { RESCUED_WITHIN = 16 }; /* chunks */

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
    rr_detail stack;
    if (rr_details_find(span->details, "stack", RR_DETAIL_STACK, &stack)) in->stack = rr_detail_stack(&stack);
    rr_sample_frames_add(&in->frames, &in->task.trace, in->stack);
    for (size_t i = in->frames.count; i-- > 0;) *RR_PUSH(in->callers) = in->frames.items[i];
    for (uint32_t up = 1; !in->frames.count && up <= span->depth; up++)
        *RR_PUSH(in->callers) = (span - up)->name;
}

/* An exception's number serves again for a later one. */
static void follow_raise(rr_inspection *in, const rr_span *instant, rr_kind kind) {
    rr_detail exception, method;
    if (!rr_details_find(instant->details, "exception", RR_DETAIL_INT, &exception)) return;
    if (!in->seeks_rescue) {
        in->seeks_rescue = kind == RR_KIND_RAISE;
        in->exception = exception.number;
    } else if (exception.number == in->exception) {
        in->seeks_rescue = false;
        in->rescued = kind == RR_KIND_RESCUE;
        in->rescue = instant->name;
        if (rr_details_find(instant->details, "method", RR_DETAIL_TEXT, &method) && method.bytes.size)
            rr_buffer_append(&in->rescuer, method.bytes.data, method.bytes.size);
    }
}

static void on_instant(void *context, rr_span *instant) {
    rr_inspection *in = context;
    bool found_before = in->found;
    on_end(in, instant);
    if (in->found != found_before || in->seeks_rescue)
        follow_raise(in, instant, in->task.trace.names.items[instant->name].kind);
}

static void on_sample(void *context, rr_span *instant) {
    rr_inspection *in = context;
    const rr_bar *bar = &in->place.bar;
    rr_sample sample;
    if (instant->track != rr_track_under(in->place.track) || instant->start <= bar->start ||
        instant->start > bar->end || !rr_sample_read(&in->task.trace, instant, &sample) || in->samples++)
        return;
    size_t at = rr_sample_frames_outside(&in->frames, &in->task.trace, instant, sample.stack);
    /* A method that calls itself is there several times, and this one has so many frames above it at least.
     */
    at += RR_MAX(bar->outer_frames, 1) - 1U;
    while (at < in->frames.count && in->frames.items[at] != bar->name) at++;
    while (at < in->frames.count && at > 0) *RR_PUSH(in->callers) = in->frames.items[--at];
}

static void run(rr_task *task) {
    rr_inspection *in = (rr_inspection *)task;
    const rr_bar *bar = &in->place.bar;
    rr_visitor visitor = rr_is_sampled(in->place.track)
                             ? (rr_visitor){.instant = on_sample}
                             : (rr_visitor){.leave = on_end, .instant = on_instant};
    rr_walker *walker = rr_walker_new(&task->trace, &visitor, in);
    size_t further = 0;
    for (size_t i = 0; i < task->trace.chunks.count && (!in->found || in->seeks_rescue); i++) {
        const rr_chunk_meta *meta = &task->trace.chunks.items[i].meta;
        if (meta->process != in->place.process || meta->end < bar->start) continue;
        if (in->found ? ++further > RESCUED_WITHIN : meta->begin > bar->end && !(bar->flags & RR_BAR_GOES_ON))
            break;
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
    free(in->frames.items);
    rr_buffer_free(&in->details);
    rr_buffer_free(&in->rescuer);
}

rr_inspection *rr_inspect_start(const rr_trace *trace, const rr_place *place, rr_wake wake) {
    rr_inspection *in = rr_alloc(sizeof *in);
    in->task = (rr_task){.run = run, .release = release, .doing = "Reading the span"};
    in->place = *place;
    rr_task_start(&in->task, trace, wake);
    return in;
}
