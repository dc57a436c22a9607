/* Waits for a Mutex or a Monitor that another thread or fiber holds. Taking a free lock costs one test. */
#include <inttypes.h>

#include "capture/context.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "capture/rings.h"
#include "methods/whole_stack.h"
#include "sources/locks.h"
#include "sources/source.h"
#include "sources/threads.h"
#include "vm/c_methods.h"
#include "vm/other_threads.h"

static bool wanted;
static uint32_t lock_name;

/* Ruby's own. */
static struct { rr_vm_function lock, synchronize; } mutexes;
static struct { rr_vm_function enter, synchronize, exit, locked, owned; } monitors;

void rr_label_lock(rr_buffer *out, const char *sort, VALUE mutex) {
    rr_buffer_printf(out, "%s 0x%" PRIxPTR, sort, (uintptr_t)rr_vm_mutex_identity(mutex));
}

static void add_holder(rr_details *details, VALUE holder) {
    rr_buffer label = {0};
    rr_label_thread(&label, holder);
    rr_details_text(details, "held_by", rr_buffer_bytes(&label));
    rr_buffer_free(&label);
    rr_details_int(details, "holder", rr_context_number_of(holder));
    if (holder != rb_thread_current())
        rr_details_whole_stack(details, "holder_stack", rr_whole_stack_of(holder));
}

/* The GVL guards `room`. A fiber's machine stack may have no room for so much. */
static RR_NOINLINE void begin_wait(const char *sort, VALUE mutex) {
    static uint8_t room[RR_MAX_DETAILS];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_text(&details, "name", rr_bytes_of(sort));
    rr_buffer label = {0};
    rr_label_lock(&label, sort, mutex);
    rr_details_text(&details, "lock", rr_buffer_bytes(&label));
    rr_buffer_free(&label);
    rr_details_whole_stack(&details, "stack", rr_whole_stack_here(NULL));
    VALUE holder = rr_vm_mutex_holder(mutex);
    if (!NIL_P(holder)) add_holder(&details, holder);
    rr_emit(RR_RECORD_ENTER, lock_name, &details);
}

static VALUE end_wait(VALUE epoch) {
    if (epoch == rr_epoch) rr_emit(RR_RECORD_LEAVE, lock_name, NULL);
    return Qnil;
}

static VALUE wait_for(const char *sort, VALUE mutex, VALUE (*take)(VALUE), VALUE lock) {
    if (NIL_P(mutex) || !rr_in_main_ractor() || !rr_rings_current() || rr_context_fiber()->untraced)
        return take(lock);
    begin_wait(sort, mutex);
    return rb_ensure(take, lock, end_wait, rr_epoch);
}

static VALUE run_block(VALUE unused) {
    (void)unused;
    return rb_yield_values(0);
}

RR_INLINE bool mutex_is_taken(VALUE mutex) {
    return wanted && RB_UNLIKELY(RTEST(rb_mutex_locked_p(mutex)));
}

static RR_NOINLINE VALUE wait_for_mutex(VALUE mutex) {
    return wait_for("Mutex", mutex, rb_mutex_lock, mutex);
}

static RR_NOINLINE VALUE wait_for_mutex_and_yield(VALUE mutex) {
    wait_for_mutex(mutex);
    return rb_ensure(run_block, Qnil, rb_mutex_unlock, mutex);
}

static VALUE mutex_lock(VALUE self) {
    return mutex_is_taken(self) ? wait_for_mutex(self) : mutexes.lock.of_none(self);
}

static VALUE mutex_synchronize(VALUE self) {
    return mutex_is_taken(self) && rb_block_given_p() ? wait_for_mutex_and_yield(self)
                                                      : mutexes.synchronize.of_none(self);
}

static VALUE builtin_lock(void *context, VALUE self) {
    return mutex_is_taken(self) ? wait_for_mutex(self) : mutexes.lock.of_builtin(context, self);
}

static VALUE builtin_synchronize(void *context, VALUE self) {
    return mutex_is_taken(self) ? wait_for_mutex_and_yield(self)
                                : mutexes.synchronize.of_builtin(context, self);
}

RR_INLINE bool monitor_is_taken(VALUE monitor) {
    return wanted && RTEST(monitors.locked.of_none(monitor)) &&
           RB_UNLIKELY(!RTEST(monitors.owned.of_none(monitor)));
}

static RR_NOINLINE VALUE wait_for_monitor(VALUE monitor) {
    return wait_for("Monitor", rr_vm_monitor_mutex(monitor), monitors.enter.of_none, monitor);
}

static VALUE monitor_enter(VALUE self) {
    return monitor_is_taken(self) ? wait_for_monitor(self) : monitors.enter.of_none(self);
}

static VALUE monitor_synchronize(VALUE self) {
    if (!monitor_is_taken(self)) return monitors.synchronize.of_none(self);
    wait_for_monitor(self);
    return rb_ensure(run_block, Qnil, monitors.exit.of_none, self);
}

static bool replace_in_mutex(const char *name, rr_vm_function *original, rr_vm_function in_c,
                             rr_vm_function builtin, rr_builtin_function *copy) {
    VALUE mutex = rb_obj_class(rb_mutex_new());
    if (original->of_none) return true;
    return rr_vm_replace(rr_vm_c_method(mutex, name, 0), in_c, original) ||
           rr_vm_replace(rr_vm_builtin_method(mutex, name, copy), builtin, original);
}

static bool watch_mutexes(void) {
    static rr_builtin_function lock, synchronize;
    return replace_in_mutex("lock", &mutexes.lock, (rr_vm_function){mutex_lock},
                            (rr_vm_function){.of_builtin = builtin_lock}, &lock) &&
           replace_in_mutex("synchronize", &mutexes.synchronize, (rr_vm_function){mutex_synchronize},
                            (rr_vm_function){.of_builtin = builtin_synchronize}, &synchronize);
}

static bool watch_monitors(void) {
    if (monitors.enter.of_none) return monitors.synchronize.of_none;
    ID name = rb_intern("Monitor");
    if (!rb_const_defined_at(rb_cObject, name) || !NIL_P(rb_autoload_p(rb_cObject, name))) return false;
    VALUE monitor = rb_const_get_at(rb_cObject, name);
    return RB_TYPE_P(monitor, T_CLASS) && rr_vm_keep_function(monitor, "exit", &monitors.exit) &&
           !NIL_P(rr_vm_monitor_mutex(rb_obj_alloc(monitor))) &&
           rr_vm_keep_function(monitor, "mon_locked?", &monitors.locked) &&
           rr_vm_keep_function(monitor, "mon_owned?", &monitors.owned) &&
           rr_vm_replace(rr_vm_c_method(monitor, "enter", 0), (rr_vm_function){monitor_enter},
                         &monitors.enter) &&
           rr_vm_replace(rr_vm_c_method(monitor, "synchronize", 0), (rr_vm_function){monitor_synchronize},
                         &monitors.synchronize);
}

static void start(VALUE options) {
    if (!rr_setting_has(options, "events", "locks")) return;
    wanted = rr_vm_threads_locate() && watch_mutexes();
    if (!wanted)
        rr_add_note("locks_unseen", "Waits for locks are not seen on this Ruby.");
    else if (!watch_monitors())
        rr_add_note("monitors_unseen",
                    "Waits for a Monitor are not seen: it was not loaded when tracing began, or is "
                    "of an unknown sort.");
}

static void stop(void) {
    wanted = false;
}

static void define(VALUE native) {
    (void)native;
    lock_name = rr_name_inline(RR_KIND_LOCK);
}

const rr_source rr_source_locks = {.define = define, .start = start, .stop = stop};
