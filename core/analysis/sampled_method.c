#include "analysis/sampled_method.h"

typedef struct {
    const rr_trace *trace;
    rr_sampled sampled;
    rr_caveats *caveats;
} walk;

static void on_instant(void *context, rr_span *span) {
    walk *walk = context;
    rr_sampled_add(&walk->sampled, walk->trace, span);
    rr_caveats_instant(walk->caveats, walk->trace, span);
}

/* The stack up to the method's outermost frame, or NULL. */
static const rr_stack_entry *outermost_call(const rr_frames *frames, uint32_t method, uint32_t stack) {
    const rr_stack_entry *found = NULL;
    for (const rr_stack_entry *top; (top = rr_trace_stack(frames->trace, stack)); stack = top->caller)
        if (frames->methods[top->name] == method) found = top;
    return found;
}

static void find_hotspots(rr_sampled_method *method, const rr_sampled *sampled, const rr_frames *frames,
                          uint32_t id) {
    rr_stack_times inside = {0}, callers = {0};
    for (uint32_t stack = 1; stack < sampled->stacks.count; stack++) {
        rr_estimate time = rr_sampled_whole(&sampled->stacks.items[stack]);
        const rr_stack_entry *call = time.samples ? outermost_call(frames, id, stack) : NULL;
        if (!call) continue;
        *RR_PUSH(inside) = (rr_stack_time){stack, time.samples, time.ns, 0};
        uint32_t caller = rr_frames_own_part(frames, call->caller);
        if (caller) *RR_PUSH(callers) = (rr_stack_time){caller, time.samples, time.ns, 0};
    }
    method->callers = rr_hotspots_of(frames, callers.items, callers.count);

    size_t count = frames->trace->names.count;
    rr_frames with_method = {frames->trace, frames->methods, rr_copy(frames->own, count)};
    for (size_t at = 0; at < count; at++) with_method.own[at] |= frames->methods[at] == id;
    method->inside = rr_hotspots_of(&with_method, inside.items, inside.count);
    free(with_method.own);
    free(inside.items);
    free(callers.items);
}

bool rr_sampled_method_collect(rr_sampled_method *method, rr_reading *reading, const rr_frames *frames,
                               const char *text, rr_caveats *caveats) {
    const rr_trace *trace = reading->trace;
    walk walk = {.trace = trace, .caveats = caveats};
    rr_reading_walk(reading, &(rr_visitor){.instant = on_instant}, &walk);
    rr_sampled_row *rows = rr_sampled_methods(&walk.sampled, frames);
    /* Frames in several files can have one text, as "<main>" does. The one with the most time is meant. */
    uint32_t id = RR_NO_FRAME;
    for (uint32_t at = 0; at < trace->names.count; at++) {
        rr_estimate time = rr_sampled_whole(&rows[at].total);
        if (time.samples && strcmp(trace->names.items[at].text, text) == 0 &&
            (id == RR_NO_FRAME || time.ns > rr_sampled_whole(&rows[id].total).ns))
            id = at;
    }
    if (id != RR_NO_FRAME) {
        method->time = rows[id];
        find_hotspots(method, &walk.sampled, frames, id);
    }
    free(rows);
    rr_sampled_free(&walk.sampled);
    return id != RR_NO_FRAME;
}

void rr_sampled_method_free(rr_sampled_method *method) {
    free(method->inside.items);
    free(method->callers.items);
}
