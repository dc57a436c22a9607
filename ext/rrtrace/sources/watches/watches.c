/* The TracePoints that lib/rrtrace/watches.rb enables on code that assigns a watched variable. Each opens and
 * closes segments (segments.h) by the plan that it was made with. */
#include "base/memory.h"
#include "capture/context.h"
#include "sources/source.h"
#include "sources/watches/segments.h"

/* A plan is a list of [sequence, size, openings], for a piece of code and its rescue and ensure clauses.
 * `openings` is a Hash from a position to a list of arrays with these fields. */
enum { OPENING_EVENT, OPENING_NAME, OPENING_TAIL, OPENING_IF_TRUTHY, OPENING_IF_FALSY };

typedef struct {
    const rr_vm_code *code;
    VALUE openings;
} planned_code;

typedef RR_ARRAY(planned_code) plan;

static void mark_plan(void *data) {
    const plan *codes = data;
    for (size_t at = 0; at < codes->count; at++) {
        rb_gc_mark((VALUE)codes->items[at].code);
        rb_gc_mark(codes->items[at].openings);
    }
}

static void free_plan(void *data) {
    free(((plan *)data)->items);
    ruby_xfree(data);
}

static const rb_data_type_t plan_type = {.wrap_struct_name = "rrtrace/plan",
                                         .function = {.dmark = mark_plan, .dfree = free_plan},
                                         .flags = RUBY_TYPED_FREE_IMMEDIATELY};

/* A class variable belongs to the module that the code is written in, which the VM does not tell. It is the
 * method's, or else the one that is being defined. */
static VALUE lexical_module(rb_trace_arg_t *event) {
    VALUE owner = rb_tracearg_defined_class(event);
    VALUE self = rb_tracearg_self(event);
    if (RB_TYPE_P(owner, T_CLASS) && RB_FL_TEST(owner, RUBY_FL_SINGLETON))
        owner = rr_vm_attached_object(owner);
    if (rr_is_module(owner)) return owner;
    return rr_is_module(self) ? self : rb_obj_class(self);
}

static void open_segment(rb_trace_arg_t *event, VALUE opening) {
    if (rb_ary_entry(opening, OPENING_EVENT) != rb_tracearg_event(event)) return;
    ID name = rb_sym2id(rb_ary_entry(opening, OPENING_NAME));
    rr_variable variable;
    if (!rr_variable_find(&variable, rb_is_class_id(name) ? lexical_module(event) : rb_tracearg_self(event),
                          name))
        return;
    VALUE value = rr_variable_read(variable);
    VALUE outcomes =
        rb_ary_entry(opening, value != Qundef && RTEST(value) ? OPENING_IF_TRUTHY : OPENING_IF_FALSY);
    if (RB_TYPE_P(outcomes, T_HASH))
        rr_segment_open(event, variable, outcomes, RTEST(rb_ary_entry(opening, OPENING_TAIL)));
}

static void on_event(VALUE tracepoint, void *data) {
    if (!rr_is_recording() || !rr_in_main_ractor()) return;
    rb_trace_arg_t *event = rb_tracearg_from_tracepoint(tracepoint);
    const rr_vm_stack *stack = rr_vm_stack_of(event);
    const plan *codes = data;
    /* A TracePoint also fires in the blocks and methods within its target. Those have plans of their own. */
    size_t at = 0;
    while (at < codes->count && codes->items[at].code != stack->top->code) at++;
    rr_segments_close(stack, at < codes->count);
    if (at == codes->count) return;
    VALUE openings =
        rb_hash_lookup(codes->items[at].openings, LONG2FIX(rr_stack_frame_position(stack->top) - 1));
    if (!RB_TYPE_P(openings, T_ARRAY)) return;
    for (long next = 0; next < RARRAY_LEN(openings); next++)
        open_segment(event, rb_ary_entry(openings, next));
}

static rb_event_flag_t event_flags(VALUE events) {
    static const struct {
        const char *name;
        rb_event_flag_t flag;
    } known[] = {
        {"line", RUBY_EVENT_LINE},     {"call", RUBY_EVENT_CALL},         {"return", RUBY_EVENT_RETURN},
        {"b_call", RUBY_EVENT_B_CALL}, {"b_return", RUBY_EVENT_B_RETURN}, {"class", RUBY_EVENT_CLASS},
        {"end", RUBY_EVENT_END}};
    rb_event_flag_t flags = 0;
    for (size_t at = 0; at < RR_COUNT(known); at++)
        if (RTEST(rb_ary_includes(events, ID2SYM(rb_intern(known[at].name))))) flags |= known[at].flag;
    return flags;
}

/* Native.watch_tracepoint(events, plan) */
static VALUE new_tracepoint(VALUE self, VALUE events, VALUE list) {
    (void)self;
    Check_Type(events, T_ARRAY);
    Check_Type(list, T_ARRAY);
    plan *codes;
    VALUE keeper = TypedData_Make_Struct(0, plan, &plan_type, codes);
    for (long at = 0; at < RARRAY_LEN(list); at++) {
        VALUE entry = rb_Array(rb_ary_entry(list, at));
        planned_code planned = {rb_iseqw_to_iseq(rb_ary_entry(entry, 0)), rb_ary_entry(entry, 2)};
        Check_Type(planned.openings, T_HASH);
        if (rr_vm_code_size(planned.code) != NUM2UINT(rb_ary_entry(entry, 1)))
            rb_raise(rb_eRuntimeError, "this Ruby lays out its instructions in an unknown way");
        *RR_PUSH(*codes) = planned;
    }
    VALUE tracepoint = rb_tracepoint_new(Qnil, event_flags(events), on_event, codes);
    rb_ivar_set(tracepoint, rb_intern("plan"), keeper);
    return tracepoint;
}

static VALUE list_frames(const rr_vm_stack *stack, long most) {
    VALUE frames = rb_ary_new();
    for (const rr_stack_frame *frame = stack ? stack->top : NULL;
         frame && rr_vm_stack_holds(stack, frame) && RARRAY_LEN(frames) < most; frame++)
        if (!rr_stack_frame_is_c(frame) && frame->pc)
            rb_ary_push(frames,
                        rb_assoc_new(rb_iseqw_new(frame->code), LONG2FIX(rr_stack_frame_position(frame))));
    return frames;
}

/* Native.running_frames: [code, position] for this fiber's Ruby frames, nearest first. No method leads
 * to the code of a script's top level. */
static VALUE running_frames(VALUE self) {
    (void)self;
    return list_frames(rr_vm_stack_current(), LONG_MAX);
}

/* Native.compiling_frame(tracepoint): at script_compiled, the one that called `eval` or `load`, or nil. */
static VALUE compiling_frame(VALUE self, VALUE tracepoint) {
    (void)self;
    rr_vm_stack below_hook = rr_vm_stack_below_hook(rb_tracearg_from_tracepoint(tracepoint));
    return rb_ary_entry(list_frames(&below_hook, 1), 0);
}

/* Native.may_use_watched?(code): a variable's ID is a word of each instruction that uses it. This spares
 * nearly all code from being taken apart in Ruby. */
static VALUE may_use_watched(VALUE self, VALUE sequence) {
    (void)self;
    const rr_vm_code *code = rb_iseqw_to_iseq(sequence);
    for (size_t watch = 0; watch < rr_watches.count; watch++)
        if (rr_vm_code_has_word(code, rr_watches.items[watch].name)) return Qtrue;
    return Qfalse;
}

static VALUE start_watches(VALUE self, VALUE list) {
    rr_vm_stack_locate();
    rr_selectors_set(&rr_watches, list);
    return self;
}

static VALUE stop_watches(VALUE self) {
    (void)self;
    rr_segments_finish();
    return rr_selectors_finish(&rr_watches);
}

static void define(VALUE native) {
    rb_define_const(native, "CAN_WATCH", RR_VM_LAYOUT_KNOWN ? Qtrue : Qfalse);
    rb_define_singleton_method(native, "start_watches", start_watches, 1);
    rb_define_singleton_method(native, "stop_watches", stop_watches, 0);
    rb_define_singleton_method(native, "watch_tracepoint", new_tracepoint, 2);
    rb_define_singleton_method(native, "compiling_frame", compiling_frame, 1);
    rb_define_singleton_method(native, "may_use_watched?", may_use_watched, 1);
    rb_define_singleton_method(native, "running_frames", running_frames, 0);
}

const rr_source rr_source_watches = {.define = define};
