/* The little that raises, targets and watches read of the VM's own structures, because no API tells it: which
 * code a frame runs, and how far it has come. (rb_profile_frames gives the enclosing method for an evaluated
 * string, and so the wrong file.) Nothing is written. Unless RR_VM_LAYOUT_KNOWN, there is no stack:
 * callers then come from the API alone, and `watch` is refused. */
#ifndef RR_VM_STACK_H
#define RR_VM_STACK_H

#include <stdbool.h>

#include "vm/layout.h"

typedef struct {
    VALUE flags, wrapper;
    const struct {
        int type;
        unsigned size;
        const VALUE *instructions;
    } * body;
} rr_vm_code;

/* An rr_vm_frame with its code's type and at its full size, so that its caller is the next in memory. */
typedef struct {
    const VALUE *pc, *sp;
    const rr_vm_code *code;
    VALUE self;
    const VALUE *environment;
    char rest[RR_VM_FRAME_SIZE - sizeof(rr_vm_frame)];
} rr_stack_frame;

/* One fiber's. It lives as long as the Fiber object; `words` is NULL once the fiber has ended. */
typedef struct {
    const VALUE *words;
    size_t size;
    const rr_stack_frame *top;
} rr_vm_stack;

static inline const rr_vm_stack *rr_vm_stack_of(rb_trace_arg_t *event) {
    return RR_VM_LAYOUT_KNOWN ? ((const rr_vm_event *)event)->ec : NULL;
}

/* The stack as it was before a TracePoint's block was called. */
static inline rr_vm_stack rr_vm_stack_below_hook(rb_trace_arg_t *event) {
    rr_vm_stack stack = *(const rr_vm_stack *)((const rr_vm_event *)event)->ec;
    stack.top = (const void *)((const rr_vm_event *)event)->cfp;
    return stack;
}

static inline bool rr_vm_stack_holds(const rr_vm_stack *stack, const rr_stack_frame *frame) {
    return stack->words && frame >= stack->top && (const VALUE *)frame < stack->words + stack->size;
}

static inline bool rr_stack_frame_is_c(const rr_stack_frame *frame) {
    return frame->environment[0] & RR_VM_C_FLAG;
}

/* A rescue or ensure clause that was entered by an exception has a frame of its own. */
static inline bool rr_stack_frame_is_handler(const rr_stack_frame *frame) {
    return (frame->environment[0] & 0x7fff0001) == RR_VM_HANDLER_FLAGS;
}

/* In words: one past the start of the instruction at an event, and the next instruction's during a call. */
static inline long rr_stack_frame_position(const rr_stack_frame *frame) {
    return frame->pc - frame->code->body->instructions;
}

/* In words. */
static inline unsigned rr_vm_code_size(const rr_vm_code *code) {
    return code->body->size;
}

static inline bool rr_vm_code_has_word(const rr_vm_code *code, VALUE word) {
    for (unsigned at = 0; at < code->body->size; at++)
        if (code->body->instructions[at] == word) return true;
    return false;
}

/* libruby exports these for debuggers. Two go between the VM's code and RubyVM::InstructionSequence. */
RR_VM_UNDECLARED const rr_vm_code *rb_iseqw_to_iseq(VALUE sequence);
RR_VM_UNDECLARED VALUE rb_iseqw_new(const rr_vm_code *code);
RR_VM_UNDECLARED unsigned rb_iseq_line_no(const rr_vm_code *code, size_t position);

/* The running fiber's stack, outside a hook. NULL until rr_vm_stack_locate has succeeded. May allocate. */
const rr_vm_stack *rr_vm_stack_current(void);
void rr_vm_stack_locate(void);

#endif
