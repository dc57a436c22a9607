/* Hears of each method that gets defined, with no call hook. The VM tells only by calling method_added or
 * singleton_method_added, so lib/rrtrace/defines/feed.rb puts this file's versions in place of Ruby's empty
 * ones, and enables a TracePoint from here on each override, which may never call `super`. */
#include "capture/context.h"
#include "capture/emit.h"
#include "methods/site.h"
#include "sources/source.h"
#include "vm/labels.h"

enum { OVERRIDES_MOST = 64 };

typedef struct {
    const rr_vm_stack *stack;
    const rr_stack_frame *frame;
    VALUE receiver, name;
    VALUE first; /* the TracePoint of the override that heard of this definition first */
} notice;

/* The overrides that are running, outermost first. Their objects are only compared. */
static notice running[OVERRIDES_MOST];
static size_t running_count;

static bool recording;
static VALUE listener = Qnil, wanted_names = Qnil;

/* The notice that `heard` repeats by `super`. An override that defines the method anew is entered again from
 * the first in the chain, and that is a definition of its own. */
static const notice *earlier_notice(const notice *heard) {
    for (size_t at = running_count; at--;) {
        const notice *outer = &running[at];
        if (outer->stack != heard->stack) continue;
        bool same = outer->receiver == heard->receiver && outer->name == heard->name;
        return same && outer->first != heard->first ? outer : NULL;
    }
    return NULL;
}

static void record(const rr_site *site, VALUE owner, VALUE name) {
    rr_buffer text = {0};
    rr_label_method(&text, owner, rb_sym2id(name));
    uint8_t room[1200];
    rr_details details = RR_DETAILS_IN(room);
    rr_site_add_callers(site, &details);
    rr_site_add_method(site, &details, Qnil, Qnil);
    rr_emit(RR_RECORD_INSTANT, rr_site_name(site, RR_KIND_DEFINE, &text), &details);
    rr_buffer_free(&text);
}

static bool is_wanted(VALUE name) {
    return RTEST(rb_hash_lookup(wanted_names, name));
}

static VALUE tell_listener(VALUE arguments) {
    return rb_apply(listener, rb_intern("added"), arguments);
}

static void announce(const notice *heard, const rr_stack_frame *from, bool singleton) {
    VALUE owner = singleton ? CLASS_OF(heard->receiver) : heard->receiver;
    rr_site site;
    rr_site_capture(&site, heard->stack, from, recording ? 1 + RR_CALLERS_MOST : 1);
    if (site.own) return;
    if (recording) record(&site, owner, heard->name);
    if (is_wanted(heard->name))
        rr_untraced(tell_listener, rb_ary_new_from_args(3, owner, heard->name, heard->receiver));
}

static bool is_of_interest(VALUE name) {
    return rr_is_recording() && !NIL_P(listener) && SYMBOL_P(name) && rr_in_main_ractor() &&
           (recording || is_wanted(name));
}

static VALUE hear(VALUE receiver, VALUE name, bool singleton) {
    if (!is_of_interest(name)) return Qnil;
    notice heard = {rr_vm_stack_current(), NULL, receiver, name, Qnil};
    if (!earlier_notice(&heard)) announce(&heard, NULL, singleton);
    return Qnil;
}

static VALUE method_added(VALUE self, VALUE name) {
    return hear(self, name, false);
}

static VALUE singleton_method_added(VALUE self, VALUE name) {
    return hear(self, name, true);
}

static void leave_overrides(const rr_vm_stack *stack) {
    size_t kept = 0;
    for (size_t at = 0; at < running_count; at++)
        if (running[at].stack != stack || (stack && running[at].frame > stack->top))
            running[kept++] = running[at];
    running_count = kept;
}

static void on_override(VALUE tracepoint, void *parameter) {
    rb_trace_arg_t *event = rb_tracearg_from_tracepoint(tracepoint);
    VALUE called_as = rb_tracearg_callee_id(event);
    bool singleton = called_as == ID2SYM(rb_intern("singleton_method_added"));
    if (!rr_in_main_ractor() || (!singleton && called_as != ID2SYM(rb_intern("method_added")))) return;
    const rr_vm_stack *stack = rr_vm_stack_of(event);
    leave_overrides(stack);
    if (rb_tracearg_event_flag(event) == RUBY_EVENT_RETURN) return;

    VALUE binding = rb_tracearg_binding(event);
    VALUE local = ID2SYM((ID)parameter);
    if (!RTEST(rb_funcall(binding, rb_intern("local_variable_defined?"), 1, local))) return;
    VALUE name = rb_funcall(binding, rb_intern("local_variable_get"), 1, local);
    if (RB_TYPE_P(name, T_ARRAY)) name = rb_ary_entry(name, 0);
    if (!is_of_interest(name)) return;
    notice heard = {stack, stack ? stack->top : NULL, rb_tracearg_self(event), name, tracepoint};
    const notice *earlier = earlier_notice(&heard);
    if (earlier) heard.first = earlier->first;
    if (running_count < OVERRIDES_MOST) running[running_count++] = heard;
    if (!earlier) announce(&heard, stack ? stack->top + 1 : NULL, singleton);
}

/* Native.override_tracepoint(parameter): `parameter` is the override's local variable that gets the name. */
static VALUE new_tracepoint(VALUE self, VALUE parameter) {
    (void)self;
    return rb_tracepoint_new(Qnil, RUBY_EVENT_CALL | RUBY_EVENT_RETURN, on_override,
                             (void *)rb_sym2id(parameter));
}

/* Native.hear_definitions(listener, names): calls listener.added(owner, name, receiver) for the keys of the
 * Hash `names`. A nil listener ends it. */
static VALUE hear_definitions(VALUE self, VALUE new_listener, VALUE names) {
    Check_Type(names, T_HASH);
    rr_vm_stack_locate();
    wanted_names = names;
    listener = new_listener;
    running_count = 0;
    return self;
}

static void define(VALUE native) {
    rb_gc_register_address(&listener);
    rb_gc_register_address(&wanted_names);
    VALUE hooks = rb_define_module_under(native, "DefinitionHooks");
    rb_ext_ractor_safe(true);
    rb_define_method(hooks, "method_added", method_added, 1);
    rb_define_method(hooks, "singleton_method_added", singleton_method_added, 1);
    rb_ext_ractor_safe(false);
    rb_define_singleton_method(native, "hear_definitions", hear_definitions, 2);
    rb_define_singleton_method(native, "override_tracepoint", new_tracepoint, 1);
}

static void start(VALUE options) {
    recording = rr_setting_has(options, "events", "defines");
}

static void stop(void) {
    recording = false;
}

const rr_source rr_source_definitions = {.define = define, .start = start, .stop = stop};
