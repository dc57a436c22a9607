/* The places of fields in a thread's structure differ between Rubies and between builds. Each is found by
 * looking for a value that is known to be there. */
#include "vm/other_threads.h"

#include "vm/c_methods.h"

enum { NOWHERE = -1, MUTEX_WORDS = 5, MONITOR_MUTEX_FIELD = 2 };

static bool located;
static rr_vm_function list, name;

/* In words. A thread's held mutexes make a list, and the field before its head is the awaited one. */
static ptrdiff_t stack_field, held_field, next_field;

static const void *const *fields_of(VALUE object) {
    return rb_check_typeddata(object, RTYPEDDATA_TYPE(object));
}

static ptrdiff_t field_with(VALUE object, size_t words, const void *value) {
    const void *const *fields = fields_of(object);
    for (size_t at = 0; value && at < words; at++)
        if (fields[at] == value) return (ptrdiff_t)at;
    return NOWHERE;
}

static bool locate_fields(VALUE thread) {
    size_t words = RTYPEDDATA_TYPE(thread)->function.dsize(fields_of(thread)) / sizeof(void *);
    VALUE first = rb_mutex_new(), second = rb_mutex_new();
    rb_mutex_trylock(first);
    rb_mutex_trylock(second);
    stack_field = field_with(thread, words, rr_vm_stack_current());
    held_field = field_with(thread, words, fields_of(second));
    next_field = field_with(second, MUTEX_WORDS, fields_of(first));
    rb_mutex_unlock(second);
    rb_mutex_unlock(first);
    return stack_field != NOWHERE && held_field > 0 && next_field != NOWHERE &&
           (VALUE)fields_of(thread)[held_field - 1] == Qfalse;
}

bool rr_vm_threads_locate(void) {
    if (located) return true;
    const rr_vm_function *lister = rr_vm_c_method(rb_singleton_class(rb_cThread), "list", 0);
    const rr_vm_function *namer = rr_vm_c_method(rb_cThread, "name", 0);
    if (!lister || !namer) return false;
    list = *lister;
    name = *namer;
    rr_vm_stack_locate();
    located = locate_fields(rb_thread_current());
    return located;
}

VALUE rr_vm_threads(void) {
    return located ? list.of_none(rb_cThread) : rb_ary_new();
}

VALUE rr_vm_thread_name(VALUE thread) {
    return name.of_none(thread);
}

const rr_vm_stack *rr_vm_thread_stack(VALUE thread) {
    const rr_vm_stack *stack = located ? fields_of(thread)[stack_field] : NULL;
    return stack && stack->words && stack->top ? stack : NULL;
}

const void *rr_vm_mutex_identity(VALUE mutex) {
    return fields_of(mutex);
}

/* A mutex also points to its fiber, but that may have been collected. */
VALUE rr_vm_mutex_holder(VALUE mutex) {
    const void *wanted = fields_of(mutex);
    VALUE threads = rr_vm_threads();
    for (long at = 0; at < RARRAY_LEN(threads); at++) {
        VALUE thread = RARRAY_AREF(threads, at);
        for (const void *const *held = fields_of(thread)[held_field]; held; held = held[next_field])
            if (held == wanted) return thread;
    }
    return Qnil;
}

static bool has_type(VALUE object, const char *type) {
    return RB_TYPE_P(object, T_DATA) && RTYPEDDATA_P(object) &&
           strcmp(RTYPEDDATA_TYPE(object)->wrap_struct_name, type) == 0;
}

VALUE rr_vm_mutex_awaited(VALUE thread) {
    VALUE mutex = located ? (VALUE)fields_of(thread)[held_field - 1] : Qnil;
    return has_type(mutex, "mutex") ? mutex : Qnil;
}

VALUE rr_vm_monitor_mutex(VALUE object) {
    VALUE mutex = has_type(object, "monitor") ? (VALUE)fields_of(object)[MONITOR_MUTEX_FIELD] : Qnil;
    return has_type(mutex, "mutex") ? mutex : Qnil;
}
