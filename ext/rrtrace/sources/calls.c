/* The hook engine: one raw VM hook for calls and returns. Installing it switches YJIT off for good. */
#include "capture/call_writer.h"
#include "capture/context.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "methods/methods.h"
#include "sources/source.h"
#include "sources/threads.h"
#include "vm/call_event.h"
#include "vm/hooks.h"

enum {
    RUBY_CALLS = RUBY_EVENT_CALL | RUBY_EVENT_RETURN,
    C_CALLS = RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN,
    BLOCKS = RUBY_EVENT_B_CALL | RUBY_EVENT_B_RETURN,
    RETURNS = RUBY_EVENT_RETURN | RUBY_EVENT_C_RETURN | RUBY_EVENT_B_RETURN,
};

static unsigned silent_frames;
static bool settling; /* nothing has run yet but the rest of the `require` that loaded rrtrace */

/* `flag` is the event's, apart so that it can be a constant. */
RR_INLINE uint64_t word_for(const rb_trace_arg_t *event, rb_event_flag_t flag, uint32_t name) {
    bool in_c = flag & C_CALLS;
    uint32_t level = rr_vm_event_frame_number(event) * RR_LEVEL_FRAME + in_c;
    if (flag & RETURNS) return rr_record_word(RR_RECORD_RETURN, level, name);
    uint32_t silent = rr_vm_event_frames_below(event, in_c, silent_frames, RR_MOST_SILENT);
    return rr_record_word(RR_RECORD_CALL, level, name) | silent << RR_SILENT_SHIFT;
}

static void put(rb_trace_arg_t *event, rb_event_flag_t flag, uint32_t name) {
    if (!RR_VM_LAYOUT_KNOWN)
        rr_calls_put(&rr_native_context,
                     rr_record_word(flag & RETURNS ? RR_RECORD_LEAVE : RR_RECORD_ENTER, 0, name));
    else if (!(flag & BLOCKS && rr_vm_event_in_method_block(event))) /* that is shown as the method */
        rr_calls_put(rr_vm_event_fiber(event), word_for(event, flag, name));
}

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
    bool refused = rr_method_is_refused(event, method);
    if (!(method.flags & RR_METHOD_SKIPPED)) put(event, rb_tracearg_event_flag(event), method.name);
    if (refused) put(event, RUBY_EVENT_C_RETURN, method.name);
    if (method.flags & RR_METHOD_NAMES_THREAD && rb_tracearg_event_flag(event) == RUBY_EVENT_C_RETURN)
        rr_threads_named(rb_tracearg_self(event), rb_tracearg_return_value(event));
}

RR_INLINE bool is_plain_write(const rb_trace_arg_t *event, rr_method method) {
    return method.flags == RR_METHOD_WRITER && !RB_OBJ_FROZEN(rr_vm_raw(event)->self);
}

/* Reading the counter is most of what a hook adds. Done `eagerly`, it hides the wait for the method's slot,
 * but it is wasted on a call that is then left out. False if the event needs more than this. */
RR_INLINE bool take_call(const rb_trace_arg_t *event, rb_event_flag_t flag, bool eagerly) {
    VALUE key = rr_vm_event_key(event, flag & C_CALLS);
    VALUE qualifier = rr_vm_event_qualifier(event, flag & C_CALLS);
    const rr_method_slot *slot = rr_method_slot_for(key, qualifier);
    uint64_t ticks = eagerly ? rr_clock_counter_while_fetching(slot) : 0;
    if (RR_UNLIKELY(slot->key != key || slot->qualifier != qualifier)) return false;
    if (RR_UNLIKELY(slot->method.flags) && !(flag & C_CALLS && is_plain_write(event, slot->method)))
        return slot->method.flags == RR_METHOD_SKIPPED;
    if (RR_UNLIKELY(!rr_calls_ready(rr_vm_event_fiber(event)))) return false;
    uint64_t word = word_for(event, flag, slot->method.name);
    rr_calls_store_record((rr_record){eagerly ? ticks : rr_clock_ticks(rr_calls.clock), word});
    return true;
}

RR_INLINE bool take(const rb_trace_arg_t *event, bool eagerly) {
    rb_event_flag_t flag = rr_vm_event_flag(event);
    if (flag == RUBY_EVENT_C_CALL) return take_call(event, RUBY_EVENT_C_CALL, eagerly);
    if (flag == RUBY_EVENT_C_RETURN) return take_call(event, RUBY_EVENT_C_RETURN, eagerly);
    if (flag == RUBY_EVENT_CALL) return take_call(event, RUBY_EVENT_CALL, eagerly);
    return flag == RUBY_EVENT_RETURN && take_call(event, RUBY_EVENT_RETURN, eagerly);
}

static void on_event_eagerly(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    if (!take(event, true)) on_any_event(event);
}

static void on_event(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    if (!take(event, false)) on_any_event(event);
}

static void on_event_by_api(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    on_any_event(event);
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
            "paired_by_name",
            "On this Ruby, calls are paired by name: after a stack overflow, later ones may be shown too deep.");
    bool filtered = RARRAY_LEN(rr_setting(options, "only")) || RARRAY_LEN(rr_setting(options, "except"));
    rr_vm_hook quick = filtered || rr_calls.clock != RR_CLOCK_COUNTER ? on_event : on_event_eagerly;
    rr_hooks_want_first(RR_VM_LAYOUT_KNOWN ? quick : on_event_by_api, events);
}

const rr_source rr_source_calls = {.start = start};
