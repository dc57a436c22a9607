#include "analysis/frames.h"

#include "analysis/own_code.h"
#include "base/map.h"

rr_frames rr_frames_of(const rr_trace *trace, const char *glob) {
    rr_own_code *own = rr_own_code_new(trace, glob);
    size_t count = trace->names.count;
    rr_frames frames = {trace, rr_alloc(count * sizeof *frames.methods), rr_alloc(count)};
    for (size_t at = 0; at < count; at++) frames.methods[at] = RR_NO_FRAME;
    rr_interner keys = {0};
    RR_ARRAY(uint32_t) firsts = {0};
    rr_buffer key = {0};
    for (uint32_t stack = 1; stack <= trace->stacks.count; stack++) {
        const rr_stack_entry *top = rr_trace_stack(trace, stack);
        if (!top || frames.methods[top->name] != RR_NO_FRAME) continue;
        const rr_name *frame = &trace->names.items[top->name];
        key.size = 0;
        rr_buffer_sized(&key, rr_bytes_of(frame->text));
        rr_buffer_string(&key, frame->path);
        uint32_t id = rr_intern(&keys, rr_buffer_bytes(&key));
        bool fresh = id == firsts.count;
        uint32_t *first = RR_AT(firsts, id);
        if (fresh) *first = top->name;
        frames.methods[top->name] = *first;
        frames.own[top->name] = rr_own_code_has_name(own, top->name);
    }
    rr_own_code_free(own);
    rr_buffer_free(&key);
    rr_interner_free(&keys);
    free(firsts.items);
    return frames;
}

uint32_t rr_frames_own_part(const rr_frames *frames, uint32_t stack) {
    for (const rr_stack_entry *top; (top = rr_trace_stack(frames->trace, stack)); stack = top->caller)
        if (frames->own[top->name]) return stack;
    return 0;
}

void rr_frames_free(rr_frames *frames) {
    free(frames->methods);
    free(frames->own);
}
