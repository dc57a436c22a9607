/* What differs between Rubies, and the little that rrtrace reads of the VM's private structures.
 *
 * The public API cannot say how deep an event's frame is, which is the only exact way to pair calls with
 * returns, and finding the method through it costs more than all the rest of a hook. The leading fields below
 * are the same from Ruby 3.1 to 4.0. A later Ruby, or a build with RR_PORTABLE, uses the public API alone. */
#ifndef RR_VM_VM_H
#define RR_VM_VM_H

#include <ruby.h>
#include <ruby/debug.h>
#include <ruby/thread.h>
#include <ruby/version.h>

#include "base/compiler.h"

#if RUBY_API_VERSION_CODE < 40100 && !defined(RR_PORTABLE)
#define RR_VM_LAYOUT_KNOWN 1
#else
#define RR_VM_LAYOUT_KNOWN 0
#endif

/* Ruby 3.2 reports GVL hand-offs, and 3.3 says of which thread. */
#ifdef HAVE_RB_INTERNAL_THREAD_ADD_EVENT_HOOK
#define RR_VM_THREAD_EVENTS 1
#else
#define RR_VM_THREAD_EVENTS 0
#endif
#ifdef HAVE_RB_INTERNAL_THREAD_SPECIFIC_GET
#define RR_VM_THREAD_DATA 1
#else
#define RR_VM_THREAD_DATA 0
#endif

/* Before 4.0, freeing a dead Ractor switches off the main Ractor's hooks. */
#define RR_VM_RACTOR_FREES_HOOKS (RUBY_API_VERSION_CODE < 40000)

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

static inline VALUE rr_vm_method_entry(const rr_vm_frame *frame) {
    enum { IMEMO_MASK = 0xf, IMEMO_SVAR = 2 };
    VALUE entry = rr_vm_frame_entry(frame);
    bool held =
        !RB_SPECIAL_CONST_P(entry) && ((RBASIC(entry)->flags >> RUBY_FL_USHIFT) & IMEMO_MASK) == IMEMO_SVAR;
    return held ? rr_vm_first_field(entry) : entry;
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

/* A block that define_method has made a method. */
RR_INLINE bool rr_vm_frame_is_method_block(const rr_vm_frame *frame) {
    return frame->ep[0] & 0x40;
}

RR_INLINE bool rr_vm_frame_is(const rr_vm_frame *frame, unsigned kinds) {
    return kinds >> ((frame->ep[0] >> 16) & 0xf) & 1 && !rr_vm_frame_is_method_block(frame);
}

static inline bool rr_is_module(VALUE object) {
    return RB_TYPE_P(object, T_CLASS) || RB_TYPE_P(object, T_MODULE);
}

static inline VALUE rr_vm_attached_object(VALUE singleton) {
#ifdef HAVE_RB_CLASS_ATTACHED_OBJECT
    return rb_class_attached_object(singleton);
#else
    return rb_attr_get(singleton, rb_intern("__attached__"));
#endif
}

/* Keeps an instance method as it is now, so that calling it later runs nothing that the program has defined.
 */
static inline void rr_vm_keep_method(VALUE *kept, VALUE module, const char *name) {
    rb_gc_register_address(kept);
    *kept = rb_funcall(module, rb_intern("instance_method"), 1, ID2SYM(rb_intern(name)));
}

typedef void (*rr_vm_hook)(VALUE data, rb_trace_arg_t *event);

/* The cheapest kind of hook. Internal events need one apart from the ordinary ones. */
static inline void rr_vm_add_hook(rr_vm_hook hook, rb_event_flag_t events) {
    rb_add_event_hook2((rb_event_hook_func_t)(void (*)(void))hook, events, Qnil,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
}

static inline void rr_vm_remove_hook(rr_vm_hook hook) {
    rb_remove_event_hook((rb_event_hook_func_t)(void (*)(void))hook);
}

/* Runs `job` when the VM next checks for interrupts. Safe in a signal handler. */
static inline void rr_vm_soon(void (*job)(void *)) {
#ifdef HAVE_RB_POSTPONED_JOB_PREREGISTER
    rb_postponed_job_handle_t handle = rb_postponed_job_preregister(0, job, NULL);
    if (handle != POSTPONED_JOB_HANDLE_INVALID) rb_postponed_job_trigger(handle);
#else
    rb_postponed_job_register_one(0, job, NULL);
#endif
}

/* A hidden object whose `mark` runs in every GC. Lacking a write barrier, it is also marked again at the end
 * of an incremental marking, after which no Ruby code runs before objects are freed or moved. */
static inline void rr_vm_watch_gc(const rb_data_type_t *type) {
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, (void *)type, type));
}

#endif
