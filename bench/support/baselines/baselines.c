/* What rrtrace's capture is compared with: hooks that do nothing, which is the floor of any design that uses
 * the VM's hooks; hooks that only read the clock, which is the floor of any that times each event; and the
 * obvious tracer, a TracePoint that reads the clock and takes a lock. */
#include <ruby.h>
#include <ruby/debug.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

#include "platform/clock.h"

static rb_event_flag_t call_events(VALUE c_calls) {
    return RUBY_EVENT_CALL | (RTEST(c_calls) ? RUBY_EVENT_C_CALL : 0);
}

static rb_event_flag_t return_events(VALUE c_calls) {
    return RUBY_EVENT_RETURN | (RTEST(c_calls) ? RUBY_EVENT_C_RETURN : 0);
}

static void do_nothing(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    (void)event;
}

static rr_clock best_clock;
static volatile uint64_t last_ticks;

static void read_clock(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    (void)event;
    last_ticks = rr_clock_ticks(best_clock);
}

static rb_event_hook_func_t hook;

/* One hook for all events is the cheapest arrangement: the VM goes through its list at each event. */
static VALUE start_hooks(VALUE self, VALUE c_calls, VALUE timed) {
    best_clock = rr_clock_best();
    hook = (rb_event_hook_func_t)(void (*)(void))(RTEST(timed) ? read_clock : do_nothing);
    rb_add_event_hook2(hook, call_events(c_calls) | return_events(c_calls), Qnil,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    return self;
}

static VALUE start_allocation_hook(VALUE self) {
    hook = (rb_event_hook_func_t)(void (*)(void))do_nothing;
    rb_add_event_hook2(hook, RUBY_INTERNAL_EVENT_NEWOBJ, Qnil,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    return self;
}

static VALUE stop_hooks(VALUE self) {
    rb_remove_event_hook(hook);
    return self;
}

enum { LOG_SIZE = 1 << 16 };

/* Volatile, or the compiler would drop stores that nothing reads. */
static volatile struct {
    uint64_t ns, event;
    VALUE method, owner;
} entries[LOG_SIZE];
static uint64_t logged;
static atomic_flag lock = ATOMIC_FLAG_INIT;

static void log_event(VALUE tracepoint, void *data) {
    (void)data;
    rb_trace_arg_t *event = rb_tracearg_from_tracepoint(tracepoint);
    VALUE method = rb_tracearg_method_id(event);
    VALUE owner = rb_tracearg_defined_class(event);
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    while (atomic_flag_test_and_set_explicit(&lock, memory_order_acquire)) continue;
    size_t at = logged++ % LOG_SIZE;
    entries[at].ns = (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
    entries[at].event = rb_tracearg_event_flag(event);
    entries[at].method = method;
    entries[at].owner = owner;
    atomic_flag_clear_explicit(&lock, memory_order_release);
}

static VALUE new_tracepoint(VALUE self, VALUE c_calls) {
    (void)self;
    return rb_tracepoint_new(0, call_events(c_calls) | return_events(c_calls), log_event, NULL);
}

static VALUE events_logged(VALUE self) {
    (void)self;
    return ULL2NUM(logged);
}

RUBY_FUNC_EXPORTED void Init_baselines(void) {
    VALUE module = rb_define_module("Baselines");
    rb_define_singleton_method(module, "start_hooks", start_hooks, 2);
    rb_define_singleton_method(module, "start_allocation_hook", start_allocation_hook, 0);
    rb_define_singleton_method(module, "stop_hooks", stop_hooks, 0);
    rb_define_singleton_method(module, "tracepoint", new_tracepoint, 1);
    rb_define_singleton_method(module, "events_logged", events_logged, 0);
}
