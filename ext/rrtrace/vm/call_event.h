/* What a hook needs of a call or a return, straight from the VM's event. Only where RR_VM_LAYOUT_KNOWN.
 * `in_c` says that the method is written in C; it is an argument so that it can be a constant. */
#ifndef RR_VM_CALL_EVENT_H
#define RR_VM_CALL_EVENT_H

#include "vm/layout.h"

RR_INLINE const rr_vm_event *rr_vm_raw(const rb_trace_arg_t *event) {
    return (const rr_vm_event *)event;
}

RR_INLINE rb_event_flag_t rr_vm_event_flag(const rb_trace_arg_t *event) {
    return rr_vm_raw(event)->event;
}

/* An address that stands for the running fiber. */
RR_INLINE const void *rr_vm_event_fiber(const rb_trace_arg_t *event) {
    return rr_vm_raw(event)->ec;
}

/* A C call is reported from its caller's frame. */
RR_INLINE uint32_t rr_vm_event_frame_number(const rb_trace_arg_t *event) {
    return rr_vm_frame_number(rr_vm_raw(event)->cfp);
}

/* How many frames of the given `kinds` stand directly below a call, up to `most`. */
RR_INLINE uint32_t rr_vm_event_frames_below(const rb_trace_arg_t *event, bool in_c, unsigned kinds,
                                            uint32_t most) {
    uint32_t count = 0;
    const rr_vm_frame *caller = in_c ? rr_vm_raw(event)->cfp : rr_vm_caller(rr_vm_raw(event)->cfp);
    for (; rr_vm_frame_is(caller, kinds) && count < most; count++) caller = rr_vm_caller(caller);
    return count;
}

/* What tells one C method from another of its class. */
RR_INLINE VALUE rr_c_method_qualifier(ID id, ID called_id) {
    return id ^ called_id << 32;
}

/* These two tell a method from all others. For a Ruby method that uses $~, the key is not its entry. */
RR_INLINE VALUE rr_vm_event_key(const rb_trace_arg_t *event, bool in_c) {
    return in_c ? rr_vm_raw(event)->klass : rr_vm_frame_entry(rr_vm_raw(event)->cfp);
}

RR_INLINE VALUE rr_vm_event_qualifier(const rb_trace_arg_t *event, bool in_c) {
    return in_c ? rr_c_method_qualifier(rr_vm_raw(event)->id, rr_vm_raw(event)->called_id) : 0;
}

/* The rest are for Ruby methods and blocks. */
static inline VALUE rr_vm_event_entry(const rb_trace_arg_t *event) {
    return rr_vm_method_entry(rr_vm_raw(event)->cfp);
}

static inline VALUE rr_vm_event_code(const rb_trace_arg_t *event) {
    return rr_vm_raw(event)->cfp->iseq;
}

static inline bool rr_vm_event_in_method_block(const rb_trace_arg_t *event) {
    return rr_vm_frame_is_method_block(rr_vm_raw(event)->cfp);
}

#endif
