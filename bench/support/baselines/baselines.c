/* What rrtrace's capture is compared with: hooks that do nothing, which is the floor of any design that uses
 * the VM's hooks, and the obvious tracer, a TracePoint that reads the clock and takes a lock. */
#include <ruby.h>
#include <ruby/debug.h>
#include <stdatomic.h>
#include <stdint.h>
#include <time.h>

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

static const rb_event_hook_func_t empty_hook = (rb_event_hook_func_t)(void (*)(void))do_nothing;

/* One hook for all events is the cheapest arrangement: the VM goes through its list at each event. */
static VALUE start_empty_hooks(VALUE self, VALUE c_calls) {
    rb_add_event_hook2(empty_hook, call_events(c_calls) | return_events(c_calls), Qnil,
                       RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    return self;
}

static VALUE stop_empty_hooks(VALUE self) {
    rb_remove_event_hook(empty_hook);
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
    rb_define_singleton_method(module, "start_empty_hooks", start_empty_hooks, 1);
    rb_define_singleton_method(module, "stop_empty_hooks", stop_empty_hooks, 0);
    rb_define_singleton_method(module, "tracepoint", new_tracepoint, 1);
    rb_define_singleton_method(module, "events_logged", events_logged, 0);
}
