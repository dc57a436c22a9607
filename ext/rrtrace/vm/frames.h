/* What a sampler needs of the VM's frames. Only where RR_VM_LAYOUT_KNOWN. */
#ifndef RR_VM_FRAMES_H
#define RR_VM_FRAMES_H

#include "vm/stack.h"

/* What tells one frame's place from another's. */
typedef struct {
    const rr_vm_code *code; /* NULL for a C method */
    const VALUE *pc;
    VALUE entry; /* 0 unless the frame is a method's */
} rr_vm_place;

enum {
    RR_VM_METHOD_MAGIC = 0x1111,
    RR_VM_C_MAGIC = 0x5555,
    RR_VM_EVAL_MAGIC = 0x7777,
    RR_VM_PLACEHOLDER_MAGIC = 0x7999
};

enum { RR_VM_CALLED_ID_FIELD = 3 /* of a method entry */, RR_VM_LOCAL_ENVIRONMENT = 2 /* a flag */ };

/* Of the code around a block, a rescue clause or an eval. */
static inline const VALUE *rr_vm_outer_environment(const VALUE *environment) {
    return (const VALUE *)(environment[-1] & ~(VALUE)3);
}

RR_INLINE unsigned rr_vm_magic(const VALUE *environment) {
    return environment[0] >> 16 & 0x7fff;
}

/* False for a frame that no backtrace shows. */
RR_INLINE bool rr_vm_place_of(const rr_stack_frame *frame, rr_vm_place *place) {
    const rr_vm_frame *raw = (const rr_vm_frame *)frame;
    unsigned magic = rr_vm_magic(frame->environment);
    if (magic == RR_VM_C_MAGIC) {
        *place = (rr_vm_place){.entry = rr_vm_frame_entry(raw)};
        return true;
    }
    bool method = magic == RR_VM_METHOD_MAGIC || rr_vm_frame_is_method_block(raw);
    *place = (rr_vm_place){frame->code, frame->pc, method ? rr_vm_frame_entry(raw) : 0};
    return !rr_stack_frame_is_c(frame) && magic != RR_VM_PLACEHOLDER_MAGIC && frame->code;
}

static inline bool rr_stack_frame_is_eval(const rr_stack_frame *frame) {
    return rr_vm_magic(frame->environment) == RR_VM_EVAL_MAGIC;
}

/* One past the outermost frame. */
RR_INLINE const rr_stack_frame *rr_vm_stack_end(const rr_vm_stack *stack) {
    return (const rr_stack_frame *)(stack->words + stack->size);
}

/* The method entry that a place's `entry` is or holds, or 0. */
VALUE rr_vm_entry_in(VALUE held);

/* The entry of the method that a block, a rescue clause or an eval is written in, or 0. */
VALUE rr_vm_enclosing_entry(const rr_stack_frame *frame);

ID rr_vm_entry_name(VALUE entry);

/* 0 for the frame that stands for the interpreter itself. */
uint32_t rr_vm_place_line(rr_vm_place place);

/* The top of a running thread's stack, as another thread saw it at some moment. The VM lets a sample be taken
 * only at its next check for interrupts, and by then a C method has returned. */
typedef struct {
    const rr_vm_stack *stack;    /* NULL if nothing was seen */
    const rr_stack_frame *frame; /* the top frame, or the caller of `c_entry` */
    const VALUE *environment;
    const rr_vm_code *code;
    const VALUE *pc;
    VALUE c_entry; /* or 0. Whoever holds it must mark it with rb_gc_mark_maybe */
} rr_vm_glimpse;

/* For any thread, while `stack` cannot be freed. It follows no pointer out of the stack's own memory. */
rr_vm_glimpse rr_vm_glimpse_of(const rr_vm_stack *stack);

/* For the stack's own thread: whether the frame that was seen is still there, and the rest makes sense. */
bool rr_vm_glimpse_holds(const rr_vm_glimpse *glimpse, const rr_vm_stack *stack);

#endif
