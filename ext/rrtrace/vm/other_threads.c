/* The places of fields in a thread's structure differ between Rubies and between builds. Each is found by
 * looking for a value that is known to be there. */
#include "vm/other_threads.h"

#include "base/text.h"
#include "platform/readable.h"
#include "vm/c_methods.h"
#include "vm/threads.h"

enum { NOWHERE = -1, MUTEX_WORDS = 5, MONITOR_MUTEX_FIELD = 2 };

static bool located;
static rr_vm_function name, native_id, is_stopped;

/* A thread's structure starts with its link in a ring, whose head is in the Ractor. */
static const void *const *ring_head, *const *running_stack;

/* In words. A thread's held mutexes make a list, and the field before its head is the awaited one. */
static ptrdiff_t self_field, stack_field, held_field, next_field;

static const void *const *fields_of(VALUE object) {
    return rb_check_typeddata(object, RTYPEDDATA_TYPE(object));
}

static bool has_type(VALUE object, const char *type) {
    return RB_TYPE_P(object, T_DATA) && RTYPEDDATA_P(object) &&
           strcmp(RTYPEDDATA_TYPE(object)->wrap_struct_name, type) == 0;
}

/* For a word that may be anything. */
static bool proves_to_have_type(VALUE word, const char *type) {
    return !RB_SPECIAL_CONST_P(word) && rr_is_readable((const void *)word, sizeof(struct RTypedData)) &&
           has_type(word, type);
}

static ptrdiff_t field_with(const void *const *fields, size_t words, const void *value) {
    for (size_t at = 0; value && at < words; at++)
        if (fields[at] == value) return (ptrdiff_t)at;
    return NOWHERE;
}

static bool locate_fields(VALUE thread) {
    size_t words = RTYPEDDATA_TYPE(thread)->function.dsize(fields_of(thread)) / sizeof(void *);
    VALUE first = rb_mutex_new(), second = rb_mutex_new();
    rb_mutex_trylock(first);
    rb_mutex_trylock(second);
    self_field = field_with(fields_of(thread), words, (const void *)thread);
    stack_field = field_with(fields_of(thread), words, rr_vm_stack_current());
    held_field = field_with(fields_of(thread), words, fields_of(second));
    next_field = field_with(fields_of(second), MUTEX_WORDS, fields_of(first));
    rb_mutex_unlock(second);
    rb_mutex_unlock(first);
    return self_field != NOWHERE && stack_field != NOWHERE && held_field > 0 && next_field != NOWHERE &&
           (VALUE)fields_of(thread)[held_field - 1] == Qfalse;
}

static bool is_threads_link(const void *const *link) {
    if (!rr_is_readable(link + self_field, sizeof *link)) return false;
    VALUE thread = (VALUE)link[self_field];
    return proves_to_have_type(thread, "VM/thread") && fields_of(thread) == link;
}

/* Each link must point back to the one before it, so the walk can end only where it began. One link is in the
 * Ractor, and all the others are threads. */
static const void *const *head_of_ring(const void *const *first, uintptr_t ractor, uintptr_t size) {
    const void *const *head = NULL, *const *link = first;
    do {
        const void *const *next = link[0];
        if (!rr_is_readable(next, 2 * sizeof *next) || next[1] != link) return NULL;
        if (!head && (uintptr_t)next - ractor < size)
            head = next;
        else if (!is_threads_link(next))
            return NULL;
        link = next;
    } while (link != first);
    return head;
}

static bool locate_in_ractor(VALUE thread) {
    uintptr_t start, size;
    rr_vm_main_ractor_memory(&start, &size);
    ptrdiff_t running_field = field_with((const void *)start, size / sizeof(void *), rr_vm_stack_current());
    if (running_field == NOWHERE) return false;
    running_stack = (const void *const *)start + running_field;
    ring_head = head_of_ring(fields_of(thread), start, size);
    return ring_head != NULL;
}

bool rr_vm_threads_locate(void) {
    if (located || !rr_vm_keep_function(rb_cThread, "name", &name) ||
        !rr_vm_keep_function(rb_cThread, "stop?", &is_stopped))
        return located;
    rr_vm_keep_function(rb_cThread, "native_thread_id", &native_id);
    rr_vm_stack_locate();
    located = locate_fields(rb_thread_current()) && locate_in_ractor(rb_thread_current());
    return located;
}

VALUE rr_vm_next_thread(VALUE thread) {
    if (!located) return Qnil;
    const void *const *next = (NIL_P(thread) ? ring_head : fields_of(thread))[0];
    return next == ring_head ? Qnil : (VALUE)next[self_field];
}

VALUE rr_vm_threads(void) {
    VALUE threads = rb_ary_new();
    for (VALUE thread = rr_vm_next_thread(Qnil); !NIL_P(thread); thread = rr_vm_next_thread(thread))
        rb_ary_push(threads, thread);
    return threads;
}

VALUE rr_vm_thread_name(VALUE thread) {
    return located ? name.of_none(thread) : Qnil;
}

bool rr_vm_thread_is_ours(VALUE thread) {
    VALUE text = rr_vm_thread_name(thread);
    return RB_TYPE_P(text, T_STRING) && rr_starts_with(RSTRING_PTR(text), "rrtrace ");
}

int rr_vm_thread_native_id(VALUE thread) {
    VALUE id = native_id.of_none ? native_id.of_none(thread) : Qnil;
    return FIXNUM_P(id) ? (int)FIX2LONG(id) : 0;
}

rr_thread_state rr_vm_thread_state(VALUE thread) {
    if (RTEST(is_stopped.of_none(thread))) return RR_STATE_SUSPENDED;
    return fields_of(thread)[stack_field] == *running_stack ? RR_STATE_RUNNING : RR_STATE_READY;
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
    for (VALUE thread = rr_vm_next_thread(Qnil); !NIL_P(thread); thread = rr_vm_next_thread(thread)) {
        for (const void *const *held = fields_of(thread)[held_field]; held; held = held[next_field])
            if (held == wanted) return thread;
    }
    return Qnil;
}

bool rr_vm_is_thread(VALUE object) {
    return has_type(object, "VM/thread");
}

VALUE rr_vm_mutex_awaited(VALUE thread) {
    VALUE mutex = located ? (VALUE)fields_of(thread)[held_field - 1] : Qnil;
    return has_type(mutex, "mutex") ? mutex : Qnil;
}

/* Monitor is a library, which may load at any time. So the first one that is met proves the field. */
VALUE rr_vm_monitor_mutex(VALUE object) {
    static bool proven;
    if (!has_type(object, "monitor")) return Qnil;
    VALUE mutex = (VALUE)fields_of(object)[MONITOR_MUTEX_FIELD];
    if (!proven) proven = proves_to_have_type(mutex, "mutex");
    return proven && has_type(mutex, "mutex") ? mutex : Qnil;
}
