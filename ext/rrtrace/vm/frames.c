#include "vm/frames.h"

VALUE rr_vm_entry_in(VALUE held) {
    if (rr_vm_is_internal(held, RR_VM_MATCH_HOLDER)) held = rr_vm_first_field(held);
    return rr_vm_is_internal(held, RR_VM_METHOD_ENTRY) ? held : 0;
}

VALUE rr_vm_enclosing_entry(const rr_stack_frame *frame) {
    for (const VALUE *environment = frame->environment;; environment = rr_vm_outer_environment(environment)) {
        VALUE entry = rr_vm_entry_in(environment[-2]);
        if (entry || environment[0] & RR_VM_LOCAL_ENVIRONMENT) return entry;
    }
}

/* The API knows the name that a method was defined with, but not for one from define_method. */
ID rr_vm_entry_name(VALUE entry) {
    VALUE name = rb_profile_frame_method_name(entry);
    return NIL_P(name) ? ((const ID *)entry)[RR_VM_CALLED_ID_FIELD] : rb_intern_str(name);
}

/* In words from the start of the code; 0 if a JIT has not recorded one. */
static size_t position_of(rr_vm_place place) {
    size_t position = ((uintptr_t)place.pc - (uintptr_t)place.code->body->instructions) / sizeof(VALUE);
    return position <= place.code->body->size ? position : 0;
}

/* The counter is past the running instruction. Ruby 3.1 steps back one more word, which is still in a call.
 */
uint32_t rr_vm_place_line(rr_vm_place place) {
    size_t position = position_of(place);
    int line = position ? (int)rb_iseq_line_no(place.code, position - 1) : 0;
    if (line == 0) line = FIX2INT(rb_profile_frame_first_lineno((VALUE)place.code));
    return (uint32_t)RR_MAX(line, 0);
}

#define LOAD(field) __atomic_load_n(&(field), __ATOMIC_ACQUIRE)

static rr_vm_glimpse look(const rr_vm_stack *stack) {
    const VALUE *words = LOAD(stack->words);
    const rr_stack_frame *top = LOAD(stack->top);
    if (!words || (const VALUE *)top < words || (const VALUE *)(top + 2) > words + LOAD(stack->size))
        return (rr_vm_glimpse){0};
    const VALUE *environment = LOAD(top->environment);
    bool in_c = environment >= words + 2 && environment < (const VALUE *)top &&
                rr_vm_magic(environment) == RR_VM_C_MAGIC;
    const rr_stack_frame *frame = top + in_c;
    return (rr_vm_glimpse){stack,
                           frame,
                           LOAD(frame->environment),
                           LOAD(frame->code),
                           in_c ? LOAD(frame->pc) : NULL,
                           in_c ? LOAD(environment[-2]) : 0};
}

/* The thread goes on meanwhile. A C method counts only if it is seen twice, since one look may be torn. */
rr_vm_glimpse rr_vm_glimpse_of(const rr_vm_stack *stack) {
    rr_vm_glimpse first = look(stack);
    if (!first.c_entry) return first;
    rr_vm_glimpse second = look(stack);
    if (first.frame != second.frame || first.pc != second.pc || first.c_entry != second.c_entry)
        first.c_entry = 0;
    return first;
}

bool rr_vm_glimpse_holds(const rr_vm_glimpse *glimpse, const rr_vm_stack *stack) {
    return glimpse->stack == stack && rr_vm_stack_holds(stack, glimpse->frame) &&
           glimpse->frame->environment == glimpse->environment && glimpse->frame->code == glimpse->code &&
           (!glimpse->c_entry || rr_vm_is_internal(glimpse->c_entry, RR_VM_METHOD_ENTRY));
}
