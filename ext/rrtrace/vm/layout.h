/* The little that rrtrace reads of the VM's frames and events, where RR_VM_LAYOUT_KNOWN says that it may.
 *
 * The public API cannot say how deep an event's frame is, which is the only exact way to pair calls with
 * returns, and finding the method through it costs more than all the rest of a hook. The leading fields below
 * are the same from Ruby 3.1 to 4.0, and vm/check.c tries each as the extension loads. */
#ifndef RR_VM_LAYOUT_H
#define RR_VM_LAYOUT_H

#include "vm/vm.h"

/* rb_control_frame_t. Frames grow towards lower addresses. */
typedef struct {
    const void *pc, *sp;
    VALUE iseq, self;
    const VALUE *ep;
} rr_vm_frame;

/* rb_trace_arg_t. The VM fills in the last three for C calls, and otherwise on demand. */
typedef struct {
    rb_event_flag_t event;
    const void *ec;
    const rr_vm_frame *cfp;
    VALUE self;
    ID id, called_id;
    VALUE klass;
} rr_vm_event;

/* A method frame's method entry, or the holder of $~ that has taken its place. */
RR_INLINE VALUE rr_vm_frame_entry(const rr_vm_frame *frame) {
    return frame->ep[-2];
}

/* The first field of that holder is the method entry, and the first of a method entry its defining class. */
static inline VALUE rr_vm_first_field(VALUE internal) {
    return ((const VALUE *)internal)[1];
}

/* Of enum imemo_type. */
typedef enum { RR_VM_MATCH_HOLDER = 2, RR_VM_METHOD_ENTRY = 6, RR_VM_CODE = 7 } rr_vm_internal;

static inline bool rr_vm_is_internal(VALUE value, rr_vm_internal type) {
    return !RB_SPECIAL_CONST_P(value) && RB_BUILTIN_TYPE(value) == RUBY_T_IMEMO &&
           (RBASIC(value)->flags >> RUBY_FL_USHIFT & 0xf) == type;
}

static inline VALUE rr_vm_method_entry(const rr_vm_frame *frame) {
    VALUE entry = rr_vm_frame_entry(frame);
    return rr_vm_is_internal(entry, RR_VM_MATCH_HOLDER) ? rr_vm_first_field(entry) : entry;
}

enum { RR_VM_FRAME_SIZE = RUBY_API_VERSION_CODE < 30300 ? 64 : 56 };

/* Grows by one from a frame to the next. Among frames of one stack, multiplying by the inverse of 7 divides.
 */
RR_INLINE uint32_t rr_vm_frame_number(const rr_vm_frame *frame) {
    const uint32_t inverse_of_7 = 0xb6db6db7;
    uintptr_t address = (uintptr_t)frame;
    return RR_VM_FRAME_SIZE == 64 ? 0 - (uint32_t)(address >> 6)
                                  : (uint32_t)(address >> 3) * (0 - inverse_of_7);
}

static inline const rr_vm_frame *rr_vm_caller(const rr_vm_frame *frame) {
    return (const rr_vm_frame *)((const char *)frame + RR_VM_FRAME_SIZE);
}

/* Kinds of frame, as bits. The outermost frame of every stack is of none of these. */
enum {
    RR_VM_BLOCK_FRAME = 1 << 2,
    RR_VM_C_FRAME = 1 << 5,
    RR_VM_UNREPORTED_FRAMES =
        1 << 3 | 1 << 4 | 1 << 6 | 1 << 7 | 1 << 8, /* class, file, C block, eval, rescue */
};

enum { RR_VM_METHOD_BLOCK_FLAG = 0x40, RR_VM_C_FLAG = 0x80, RR_VM_HANDLER_FLAGS = 0x78880001 };

/* A block that define_method has made a method. */
RR_INLINE bool rr_vm_frame_is_method_block(const rr_vm_frame *frame) {
    return frame->ep[0] & RR_VM_METHOD_BLOCK_FLAG;
}

RR_INLINE bool rr_vm_frame_is(const rr_vm_frame *frame, unsigned kinds) {
    return kinds >> ((frame->ep[0] >> 16) & 0xf) & 1 && !rr_vm_frame_is_method_block(frame);
}

/* For an inherited alias, this is the class of the original `def`. */
static inline VALUE rr_vm_entry_module(VALUE entry) {
    VALUE module = rr_vm_first_field(entry);
    while (RB_TYPE_P(module, T_ICLASS)) module = RBASIC_CLASS(module);
    return module;
}

#endif
