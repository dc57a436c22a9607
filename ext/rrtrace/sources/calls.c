/* The hook engine: one raw VM hook for calls and returns. Installing it switches YJIT off for good. */
#include "capture/call_writer.h"
#include "capture/context.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "methods/methods.h"
#include "sources/source.h"
#include "sources/threads.h"
#include "vm/hooks.h"
#include "vm/vm.h"

enum {
    RUBY_CALLS = RUBY_EVENT_CALL | RUBY_EVENT_RETURN,
    C_CALLS = RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN,
    BLOCKS = RUBY_EVENT_B_CALL | RUBY_EVENT_B_RETURN,
    RETURNS = RUBY_EVENT_RETURN | RUBY_EVENT_C_RETURN | RUBY_EVENT_B_RETURN,
};

static unsigned silent_frames;
static bool settling; /* nothing has run yet but the rest of the `require` that loaded rrtrace */

#if RR_VM_LAYOUT_KNOWN
/* A C call is reported from its caller's frame. `flag` is the event's, apart so that it can be a constant. */
RR_INLINE uint64_t word_for(const rr_vm_event *event, rb_event_flag_t flag, uint32_t name) {
    bool in_c = flag & C_CALLS;
    uint32_t level = rr_vm_frame_number(event->cfp) * RR_LEVEL_FRAME + in_c;
    if (flag & RETURNS) return rr_record_word(RR_RECORD_RETURN, level, name);
    uint32_t silent = 0;
    const rr_vm_frame *caller = in_c ? event->cfp : rr_vm_caller(event->cfp);
    for (; rr_vm_frame_is(caller, silent_frames) && silent < RR_MOST_SILENT; silent++)
        caller = rr_vm_caller(caller);
    return rr_record_word(RR_RECORD_CALL, level, name) | silent << RR_SILENT_SHIFT;
}

static void put(rb_trace_arg_t *event, uint32_t name) {
    const rr_vm_event *raw = (const rr_vm_event *)event;
    if (raw->event & BLOCKS && rr_vm_frame_is_method_block(raw->cfp)) return; /* it is shown as the method */
    rr_calls_put(raw->ec, word_for(raw, raw->event, name));
}
#else
static void put(rb_trace_arg_t *event, uint32_t name) {
    rr_record_type type = rb_tracearg_event_flag(event) & RETURNS ? RR_RECORD_LEAVE : RR_RECORD_ENTER;
    rr_calls_put(&rr_native_context, rr_record_word(type, 0, name));
}
#endif

static bool finishes_loading(rb_trace_arg_t *event) {
    rb_event_flag_t flag = rb_tracearg_event_flag(event);
    VALUE path = flag == RUBY_EVENT_C_CALL ? rb_tracearg_path(event) : Qnil;
    return flag & RETURNS ||
           (!NIL_P(path) && strstr(RSTRING_PTR(path), "rubygems/core_ext/kernel_require.rb"));
}

static RR_NOINLINE void on_any_event(rb_trace_arg_t *event) {
    if (!(rb_tracearg_event_flag(event) & (RUBY_CALLS | C_CALLS | BLOCKS))) {
        rr_hooks_pass_on(Qnil, event);
        return;
    }
    if (!rr_is_recording()) {
        rr_hooks_remove(); /* the window was closed */
        return;
    }
    if (settling) settling = rr_context_fiber()->untraced || finishes_loading(event);
    if (settling) return;
    rr_method method = rr_method_of(event);
    if (!(method.flags & RR_METHOD_SKIPPED)) put(event, method.name);
    if (method.flags & RR_METHOD_NAMES_THREAD && rb_tracearg_event_flag(event) == RUBY_EVENT_C_RETURN)
        rr_threads_named(rb_tracearg_self(event), rb_tracearg_return_value(event));
}

#if RR_VM_LAYOUT_KNOWN
/* Reading the counter is most of what a hook adds. Done `eagerly`, it hides the wait for the method's slot,
 * but it is wasted on a call that is then left out. False if the event needs more than this. */
RR_INLINE bool take_call(const rr_vm_event *event, rb_event_flag_t flag, bool eagerly) {
    VALUE key = flag & C_CALLS ? event->klass : rr_vm_frame_entry(event->cfp);
    VALUE qualifier = flag & C_CALLS ? rr_c_method_qualifier(event->id, event->called_id) : 0;
    const rr_method_slot *slot = rr_method_slot_for(key, qualifier);
    uint64_t ticks = eagerly ? rr_clock_counter_while_fetching(slot) : 0;
    if (RR_UNLIKELY(slot->key != key || slot->qualifier != qualifier)) return false;
    if (RR_UNLIKELY(slot->method.flags)) return slot->method.flags == RR_METHOD_SKIPPED;
    if (RR_UNLIKELY(!rr_calls_ready(event->ec))) return false;
    uint64_t word = word_for(event, flag, slot->method.name);
    rr_calls_store_record((rr_record){eagerly ? ticks : rr_clock_ticks(rr_calls.clock), word});
    return true;
}

RR_INLINE bool take(const rb_trace_arg_t *event, bool eagerly) {
    const rr_vm_event *raw = (const rr_vm_event *)event;
    if (raw->event == RUBY_EVENT_C_CALL) return take_call(raw, RUBY_EVENT_C_CALL, eagerly);
    if (raw->event == RUBY_EVENT_C_RETURN) return take_call(raw, RUBY_EVENT_C_RETURN, eagerly);
    if (raw->event == RUBY_EVENT_CALL) return take_call(raw, RUBY_EVENT_CALL, eagerly);
    return raw->event == RUBY_EVENT_RETURN && take_call(raw, RUBY_EVENT_RETURN, eagerly);
}
#else
RR_INLINE bool take(const rb_trace_arg_t *event, bool eagerly) {
    (void)event, (void)eagerly;
    return false;
}
#endif

static void on_event_eagerly(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    if (!take(event, true)) on_any_event(event);
}

static void on_event(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    if (!take(event, false)) on_any_event(event);
}

static void start(VALUE options) {
    rb_event_flag_t events = (rr_setting_has(options, "events", "calls") ? RUBY_CALLS : 0) |
                             (rr_setting_has(options, "events", "c_calls") ? C_CALLS : 0) |
                             (rr_setting_has(options, "events", "blocks") ? BLOCKS : 0);
    rb_event_flag_t hooked = RTEST(rr_setting(options, "call_hooks")) ? events : 0;
    if (!hooked) return;
    settling = true;
    silent_frames = RR_VM_UNREPORTED_FRAMES | (hooked & BLOCKS ? 0 : RR_VM_BLOCK_FRAME) |
                    (hooked & C_CALLS ? 0 : RR_VM_C_FRAME);
    if (!RR_VM_LAYOUT_KNOWN)
        rr_add_note(
            "On this Ruby, calls are paired by name: after a stack overflow, later ones may be shown too deep.");
    bool filtered = RARRAY_LEN(rr_setting(options, "only")) || RARRAY_LEN(rr_setting(options, "except"));
    rr_hooks_want_first(filtered || rr_calls.clock != RR_CLOCK_COUNTER ? on_event : on_event_eagerly, events);
}

RR_SOURCE(.start = start)
