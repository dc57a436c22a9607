/* Records the calls of chosen methods, with their callers. lib/rrtrace/targets.rb finds the methods and
 * enables a TracePoint from here on each. */
#include "capture/context.h"
#include "capture/emit.h"
#include "methods/methods.h"
#include "methods/selectors.h"
#include "methods/site.h"
#include "sources/source.h"

static rr_selectors targets;

/* Code can be shared, by inheritance, module_function or one block for many methods, so the receiver and the
 * name decide. */
static bool is_target(rb_trace_arg_t *event, VALUE defined_as) {
    VALUE receiver = rb_tracearg_self(event);
    VALUE called_as = rb_tracearg_callee_id(event);
    bool found = false;
    for (size_t at = 0; at < targets.count; at++) {
        const rr_selector *target = &targets.items[at];
        if (ID2SYM(target->name) != defined_as && ID2SYM(target->name) != called_as) continue;
        if (target->singleton && !rr_is_module(receiver)) continue;
        if (!rr_descends_from(target->singleton ? receiver : CLASS_OF(receiver), target->owner)) continue;
        targets.matched[at] = found = true;
    }
    return found;
}

static void record(VALUE tracepoint, void *name) {
    rb_trace_arg_t *event = rb_tracearg_from_tracepoint(tracepoint);
    VALUE defined_as = ID2SYM((ID)name);
    if (rb_tracearg_method_id(event) != defined_as) return;
    if (!rr_is_recording() || !rr_in_main_ractor() || !is_target(event, defined_as)) return;
    rr_method method = rr_method_of(event);
    if (method.flags & RR_METHOD_SKIPPED) return;
    rb_event_flag_t flag = rb_tracearg_event_flag(event);
    if (flag & (RUBY_EVENT_RETURN | RUBY_EVENT_C_RETURN)) {
        rr_emit(RR_RECORD_LEAVE, method.name, NULL);
        return;
    }
    /* A Ruby method has its frame by now; a C method does not. */
    const rr_vm_stack *stack = rr_vm_stack_of(event);
    bool entered = flag == RUBY_EVENT_CALL;
    size_t skipped = entered && !stack;
    rr_site site;
    rr_site_capture(&site, stack, stack && entered ? stack->top + 1 : NULL, RR_CALLERS_MOST);
    uint8_t room[1100];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_frames(&details, "callers", site.frames + skipped, site.count - RR_MIN(skipped, site.count));
    bool refused = rr_method_is_refused(event, method);
    rr_emit(RR_RECORD_ENTER, method.name, &details);
    if (refused) rr_emit(RR_RECORD_LEAVE, method.name, NULL);
}

/* Native.target_tracepoint(original_name, in_c) */
static VALUE new_tracepoint(VALUE self, VALUE name, VALUE in_c) {
    (void)self;
    rb_event_flag_t events =
        RTEST(in_c) ? RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN : RUBY_EVENT_CALL | RUBY_EVENT_RETURN;
    return rb_tracepoint_new(Qnil, events, record, (void *)rb_sym2id(name));
}

static VALUE start_targets(VALUE self, VALUE list) {
    rr_selectors_set(&targets, list);
    return self;
}

static VALUE stop_targets(VALUE self) {
    (void)self;
    return rr_selectors_finish(&targets);
}

static void define(VALUE native) {
    rb_define_singleton_method(native, "start_targets", start_targets, 1);
    rb_define_singleton_method(native, "stop_targets", stop_targets, 0);
    rb_define_singleton_method(native, "target_tracepoint", new_tracepoint, 2);
}

const rr_source rr_source_targets = {.define = define};
