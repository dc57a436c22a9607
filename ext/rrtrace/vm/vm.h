/* What differs between Rubies. The rest of the extension asks for these abilities, and never for a version.
 */
#ifndef RR_VM_VM_H
#define RR_VM_VM_H

#include <ruby.h>
#include <ruby/debug.h>
#include <ruby/thread.h>
#include <ruby/version.h>

#include "base/compiler.h"

/* A newer Ruby is not even tried: its JIT may leave parts of a frame unwritten, which no check can show. */
#define RR_VM_IS_NEWER (RUBY_API_VERSION_CODE >= 40100)

/* Why this Ruby's private structures must not be read, or NULL. vm/check.h sets it. */
extern RR_HIDDEN const char *rr_vm_unknown;

/* Whether vm/layout.h and vm/stack.h hold. If not, and in a build with RR_PORTABLE, the public API serves
 * alone. It is a load from memory, so a hot path asks once, at its start. */
#ifdef RR_PORTABLE
#define RR_VM_LAYOUT_KNOWN false
#else
#define RR_VM_LAYOUT_KNOWN (!rr_vm_unknown)
#endif

/* For what libruby exports but does not declare. The extension still loads where it has gone, and it is then
 * NULL. A weak reference to a DLL is always NULL, so on Windows the linker must find each. */
#ifdef _WIN32
#define RR_VM_UNDECLARED
#pragma GCC diagnostic ignored "-Waddress"
#else
#define RR_VM_UNDECLARED __attribute__((weak))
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

/* Ruby 3.3 reports the rescue clauses that are entered. */
#ifdef RUBY_EVENT_RESCUE
#define RR_VM_EVENT_RESCUE RUBY_EVENT_RESCUE
#else
#define RR_VM_EVENT_RESCUE 0
#endif

/* Before 4.0, freeing a dead Ractor switches off the main Ractor's hooks. */
#define RR_VM_RACTOR_FREES_HOOKS (RUBY_API_VERSION_CODE < 40000)

/* Whether only a major GC can free it. Before Ruby 3.3, RB_OBJ_PROMOTED is true after a single GC already. */
static inline bool rr_vm_is_old(VALUE object) {
    return RB_FL_ALL_RAW(object, RUBY_FL_PROMOTED);
}

/* Exported for the coverage extension. Unlike Coverage.running?, it also tells of a set-up that is paused. */
RR_VM_UNDECLARED VALUE rb_get_coverages(void);

static inline bool rr_vm_measures_coverage(void) {
    return rb_get_coverages ? RTEST(rb_get_coverages()) : rb_const_defined(rb_cObject, rb_intern("Coverage"));
}

static inline bool rr_is_module(VALUE object) {
    return RB_TYPE_P(object, T_CLASS) || RB_TYPE_P(object, T_MODULE);
}

/* rb_profile_frames for any thread of this Ractor. Before Ruby 3.3, another than the current has none. */
static inline int rr_vm_thread_frames(VALUE thread, int most, VALUE *frames, int *lines) {
    if (thread == rb_thread_current()) return rb_profile_frames(0, most, frames, lines);
#ifdef HAVE_RB_PROFILE_THREAD_FRAMES
    return rb_profile_thread_frames(thread, 0, most, frames, lines);
#else
    return 0;
#endif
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

/* Call it before evaluating a string. Ruby crashes if a script_compiled hook of the program's is the first to
 * ask for the binding of the frame that evaluates. */
static inline void rr_vm_prepare_eval(void) {
    rb_binding_new();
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

/* A hidden object whose `mark` runs in every GC. Lacking a write barrier, it is also marked again at the end
 * of an incremental marking, after which no Ruby code runs before objects are freed or moved. */
static inline void rr_vm_watch_gc(const rb_data_type_t *type) {
    rb_gc_register_mark_object(rb_data_typed_object_wrap(0, (void *)type, type));
}

#endif
