#include "sources/threads.h"

#include <inttypes.h>

#include "capture/call_writer.h"
#include "capture/context.h"
#include "capture/emit.h"
#include "capture/living_threads.h"
#include "capture/names.h"
#include "sources/hangs/thread_states.h"
#include "sources/samples/samples.h"
#include "sources/source.h"
#include "sources/usage.h"
#include "vm/frames.h"
#include "vm/hooks.h"
#include "vm/labels.h"
#include "vm/other_threads.h"
#include "vm/vm.h"

static VALUE name_getter, thread_lister; /* Ruby's own, as they were when the extension loaded */
static bool states_wanted, names_hooked;
static uint32_t last_running; /* where states are inferred */

static void set_state(uint32_t thread, rr_thread_state state) {
    if (states_wanted) rr_emit_about(thread, 0, RR_RECORD_STATE, state);
    if (state == RR_STATE_RUNNING) rr_usage_see_running(thread);
    if (!RR_VM_THREAD_EVENTS) return;
    rr_samples_see_state(thread, state);
    rr_thread_states_see(thread, state);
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

void rr_label_thread(rr_buffer *out, VALUE thread) {
    size_t before = out->size;
    rr_label_string(out, rr_vm_thread_name(thread));
    if (out->size > before) return;
    if (thread == rb_thread_main())
        rr_buffer_string(out, "main");
    else
        rr_buffer_printf(out, "thread %" PRIu32, rr_context_number_of(thread));
}

/* The VM has no event for naming and no C function for reading a name. */
static VALUE read_name(VALUE thread) {
    if (!rr_context_number_of(thread)) rr_context_number_living(thread);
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
    for (long at = 0; RB_TYPE_P(threads, T_ARRAY) && at < RARRAY_LEN(threads); at++) {
        if (!rb_obj_is_kind_of(RARRAY_AREF(threads, at), rb_cThread)) continue;
        read_name(RARRAY_AREF(threads, at));
    }
    return unused;
}

static void read_names(void) {
    if (rr_is_recording()) rr_untraced(read_all_names, Qnil);
}

static void on_state(rr_thread_state state, VALUE thread) {
    if (!rr_is_recording()) return;
    if (!RR_VM_THREAD_DATA) {
        if (state == RR_STATE_STARTED) rr_context_enter_thread(0); /* native threads are reused */
        set_state(rr_context_native().thread, state);
        return;
    }
    /* STARTED and READY can come on another native thread, and under M:N many Ruby threads share one. */
    if (state == RR_STATE_STARTED) rr_living_thread_remove(thread); /* a dead one may have had its address */
    uint32_t number = rr_context_number_living(thread);
    if (state == RR_STATE_RUNNING) rr_context_enter_thread(number);
    if (state == RR_STATE_EXITED) rr_living_thread_remove(thread);
    set_state(number, state);
}

static void infer_running(uint32_t thread) {
    if (RR_VM_THREAD_EVENTS || thread == last_running) return;
    if (last_running) set_state(last_running, RR_STATE_SUSPENDED);
    set_state(thread, RR_STATE_RUNNING);
    last_running = thread;
}

static void on_turn(uint32_t thread) {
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
    rr_thread_states_forget();
    last_running = rr_context_ruby().thread;
    set_state(last_running, RR_STATE_RUNNING);
}

/* A thread with no frame of its own has yet to begin, and is numbered then. */
static void number_waiting_threads(void) {
    rr_vm_threads_locate();
    VALUE threads = rr_vm_threads();
    for (long at = 0; at < RARRAY_LEN(threads); at++) {
        const rr_vm_stack *stack = rr_vm_thread_stack(RARRAY_AREF(threads, at));
        if (stack && stack->top + 1 < rr_vm_stack_end(stack))
            rr_context_number_waiting(RARRAY_AREF(threads, at));
    }
}

static void start(VALUE options) {
    states_wanted = rr_setting_has(options, "events", "threads");
    names_hooked = RTEST(rr_setting(options, "call_hooks")) && rr_setting_has(options, "events", "c_calls");

    number_waiting_threads();
    rr_vm_watch_states(on_state);
    show_current_thread();
    read_names();
    rr_hooks_want(on_event, RUBY_EVENT_THREAD_BEGIN | RUBY_EVENT_THREAD_END | RUBY_EVENT_FIBER_SWITCH);
    if (states_wanted && !RR_VM_THREAD_EVENTS)
        rr_add_note(
            "states_inferred",
            "Ruby 3.1 does not report the GVL: a thread is shown as running from its first call after another "
            "thread's, and never as ready.");
}

static void forked(void) {
    rr_vm_states_forked();
    show_current_thread();
    rr_threads_named(rb_thread_main(), Qnil);
}

static VALUE native_read_names(VALUE self) {
    read_names();
    return self;
}

static void define(VALUE native) {
    rr_calls_on_turn(on_turn);
    rr_vm_keep_method(&name_getter, rb_cThread, "name");
    rb_gc_register_address(&thread_lister);
    thread_lister = rb_obj_method(rb_cThread, ID2SYM(rb_intern("list")));
    rb_define_singleton_method(native, "read_thread_names", native_read_names, 0);
}

const rr_source rr_source_threads = {
    .define = define, .start = start, .stop = rr_vm_unwatch_states, .forked = forked};
