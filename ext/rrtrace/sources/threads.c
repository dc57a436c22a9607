#include "sources/threads.h"

#include "capture/call_writer.h"
#include "capture/context.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "sources/source.h"
#include "vm/hooks.h"
#include "vm/labels.h"
#include "vm/vm.h"

static VALUE name_getter, thread_lister; /* Ruby's own, as they were when the extension loaded */
static bool states_wanted, names_hooked;
static uint32_t last_running; /* where states are inferred */

static void set_state(uint32_t thread, rr_thread_state state) {
    if (states_wanted) rr_emit_about(thread, 0, RR_RECORD_STATE, state);
}

void rr_threads_named(VALUE thread, VALUE name) {
    if (NIL_P(name) && thread != rb_thread_main()) return;
    uint32_t number = rr_context_number_of(thread);
    rr_buffer text = {0};
    if (NIL_P(name)) rr_buffer_string(&text, "main");
    rr_label_string(&text, name);
    if (number && text.size) rr_name_thread(number, rr_buffer_bytes(&text));
    rr_buffer_free(&text);
}

/* The VM has no event for naming and no C function for reading a name. */
static VALUE read_name(VALUE thread) {
    rr_threads_named(thread, rb_funcall(name_getter, rb_intern("bind_call"), 1, thread));
    return Qnil;
}

/* A method call takes pending interrupts, which belong to the program's own code. */
static void read_own_name(void) {
    VALUE thread = rb_thread_current();
    if (!rb_thread_interrupted(thread)) rr_untraced(read_name, thread);
}

static VALUE read_all_names(VALUE unused) {
    VALUE threads = rb_funcall(thread_lister, rb_intern("call"), 0);
    for (long at = 0; RB_TYPE_P(threads, T_ARRAY) && at < RARRAY_LEN(threads); at++)
        if (rb_obj_is_kind_of(RARRAY_AREF(threads, at), rb_cThread)) read_name(RARRAY_AREF(threads, at));
    return unused;
}

void rr_threads_read_names(void) {
    if (rr_is_recording()) rr_untraced(read_all_names, Qnil);
}

#if RR_VM_THREAD_EVENTS
static rb_internal_thread_event_hook_t *gvl_hook;
static bool in_forked_child;

static uint32_t thread_of(rb_event_flag_t event, const rb_internal_thread_event_data_t *data) {
#if RR_VM_THREAD_DATA
    /* STARTED and READY can come on another native thread, and under M:N many Ruby threads share one. */
    uint32_t thread = rr_context_number_of(data->thread);
    if (event == RUBY_INTERNAL_THREAD_EVENT_RESUMED) rr_context_enter_thread(thread);
    return thread;
#else
    (void)data;
    if (event == RUBY_INTERNAL_THREAD_EVENT_STARTED)
        rr_context_enter_thread(0); /* native threads are reused */
    return rr_context_native().thread;
#endif
}

/* Runs under the scheduler's lock, mostly without the GVL. */
static void on_gvl_event(rb_event_flag_t event, const rb_internal_thread_event_data_t *data, void *unused) {
    (void)unused;
    if (!rr_is_recording()) return;
    uint32_t thread = thread_of(event, data);
    switch (event) {
    case RUBY_INTERNAL_THREAD_EVENT_STARTED: set_state(thread, RR_STATE_STARTED); break;
    case RUBY_INTERNAL_THREAD_EVENT_READY: set_state(thread, RR_STATE_READY); break;
    case RUBY_INTERNAL_THREAD_EVENT_RESUMED: set_state(thread, RR_STATE_RUNNING); break;
    case RUBY_INTERNAL_THREAD_EVENT_SUSPENDED: set_state(thread, RR_STATE_SUSPENDED); break;
    default: set_state(thread, RR_STATE_EXITED);
    }
}

static void watch_gvl(void) {
    if (!gvl_hook)
        gvl_hook = rb_internal_thread_add_event_hook(on_gvl_event, RUBY_INTERNAL_THREAD_EVENT_MASK, NULL);
}

/* A child can inherit the hooks' lock held, and removing one would then hang. It does no harm. */
static void unwatch_gvl(void) {
    if (!gvl_hook || in_forked_child) return;
    rb_internal_thread_remove_event_hook(gvl_hook);
    gvl_hook = NULL;
}
#endif

static void infer_running(uint32_t thread) {
    if (RR_VM_THREAD_EVENTS || thread == last_running) return;
    if (last_running) set_state(last_running, RR_STATE_SUSPENDED);
    set_state(thread, RR_STATE_RUNNING);
    last_running = thread;
}

void rr_threads_notice(uint32_t thread) {
    static __thread uint32_t turns;
    infer_running(thread);
    /* With no hook on Thread#name=, look now and then: soon after a thread starts, and ever more rarely. */
    turns++;
    if (!names_hooked && (turns & (turns - 1)) == 0) read_own_name();
}

static void begin_thread(void) {
    uint32_t before = rr_context_native().thread;
    uint32_t thread = rr_context_fiber()->context.thread;
    if (!RR_VM_THREAD_EVENTS) {
        /* A native thread that is being reused has outlived a Ruby thread, whose end may have gone
         * unreported. */
        if (thread != before) set_state(before, RR_STATE_EXITED);
        set_state(thread, RR_STATE_STARTED);
    }
    infer_running(thread);
    read_own_name();
}

/* A new fiber or thread can get the address of a dead one's execution context, so the call ring is disowned.
 */
static void on_event(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    if (!rr_is_recording()) return;
    rr_calls_disown();
    rb_event_flag_t flag = rb_tracearg_event_flag(event);
    if (flag == RUBY_EVENT_FIBER_SWITCH) {
        rr_context_fiber();
        rr_emit(RR_RECORD_FIBER, 0, NULL);
    } else if (flag == RUBY_EVENT_THREAD_BEGIN) {
        begin_thread();
    } else {
        read_own_name();
        if (!RR_VM_THREAD_EVENTS) set_state(rr_context_ruby().thread, RR_STATE_EXITED);
    }
}

static void show_current_thread(void) {
    last_running = rr_context_ruby().thread;
    set_state(last_running, RR_STATE_RUNNING);
}

static void start(VALUE options) {
    states_wanted = rr_setting_has(options, "events", "threads");
    names_hooked = RTEST(rr_setting(options, "call_hooks")) && rr_setting_has(options, "events", "c_calls");

    show_current_thread();
    rr_threads_read_names();
    rr_hooks_want(on_event, RUBY_EVENT_THREAD_BEGIN | RUBY_EVENT_THREAD_END | RUBY_EVENT_FIBER_SWITCH);
#if RR_VM_THREAD_EVENTS
    watch_gvl();
#else
    if (states_wanted)
        rr_add_note(
            "Ruby 3.1 does not report the GVL: a thread is shown as running from its first call after another "
            "thread's, and never as ready.");
#endif
}

static void stop(void) {
#if RR_VM_THREAD_EVENTS
    unwatch_gvl();
#endif
}

static void forked(void) {
#if RR_VM_THREAD_EVENTS
    in_forked_child = true;
#endif
    show_current_thread();
    rr_threads_named(rb_thread_main(), Qnil);
}

static VALUE native_read_names(VALUE self) {
    rr_threads_read_names();
    return self;
}

static void define(VALUE native) {
    rr_vm_keep_method(&name_getter, rb_cThread, "name");
    rb_gc_register_address(&thread_lister);
    thread_lister = rb_obj_method(rb_cThread, ID2SYM(rb_intern("list")));
    rb_define_singleton_method(native, "read_thread_names", native_read_names, 0);
}

RR_SOURCE(.define = define, .start = start, .stop = stop, .forked = forked)
