/* A few lines of Ruby build a stack with every sort of frame, and fire an event at its top. The hook then
 * reads that stack as the rest of the extension would. It follows no pointer that it has not found readable.
 */
#include "vm/check.h"

#include "platform/readable.h"
#include "vm/c_methods.h"
#include "vm/call_event.h"
#include "vm/frames.h"

const char *rr_vm_unknown;

/* No call is a method's last act, which could be compiled as a tail call. */
static const char PROGRAM[] = "define_method(:method_block) { plain; nil }\n"
                              "def plain\n"
                              "  $_ = self\n"
                              "  in_c { unwinding { break }; nil }; nil\n"
                              "end\n"
                              "def unwinding\n"
                              "  yield\n"
                              "ensure\n"
                              "  evaluate\n"
                              "end\n";
static const char EVALUATED[] = "class << self\n  fire_by_alias; nil\nend; nil";

typedef enum { METHOD, METHOD_BLOCK, C_METHOD, BLOCK, C_BLOCK, HANDLER, EVAL, CLASS } sort;

typedef struct {
    sort sort;
    uint32_t line;      /* 0 in C, and where unwinding has moved it */
    const char *method; /* its own, or that which it is written in */
    VALUE (*function)(VALUE self);
} expected;

static VALUE evaluate(VALUE self), yield(VALUE self), in_c(VALUE self);

/* From the top. */
static const expected FRAMES[] = {
    {C_METHOD, 0, "fire", NULL},     {CLASS, 2, NULL, NULL},
    {EVAL, 1, NULL, NULL},           {C_METHOD, 0, "evaluate", evaluate},
    {HANDLER, 9, "unwinding", NULL}, {METHOD, 0, "unwinding", NULL},
    {BLOCK, 4, "plain", NULL},       {C_BLOCK, 0, NULL, NULL},
    {C_METHOD, 0, "yield", yield},   {C_METHOD, 0, "in_c", in_c},
    {METHOD, 4, "plain", NULL},      {METHOD_BLOCK, 1, "method_block", NULL},
};

static VALUE owner, receiver;

static bool is_object(VALUE value) {
    return !RB_SPECIAL_CONST_P(value) && rr_is_readable((const void *)value, 5 * sizeof(VALUE));
}

static bool event_holds(rb_trace_arg_t *event) {
    /* The VM fills in the rest as it is asked for these. */
    VALUE name = rb_tracearg_method_id(event), alias = rb_tracearg_callee_id(event);
    return rr_vm_event_flag(event) == rb_tracearg_event_flag(event) &&
           rr_vm_raw(event)->self == rb_tracearg_self(event) && rr_vm_raw(event)->id == rb_sym2id(name) &&
           rr_vm_raw(event)->called_id == rb_sym2id(alias) &&
           rr_vm_raw(event)->klass == rb_tracearg_defined_class(event);
}

static bool stack_holds(const rr_vm_stack *stack, const void *top) {
    VALUE fiber = rb_fiber_current();
    const char *start = RTYPEDDATA_DATA(fiber);
    bool in_fiber = (size_t)((const char *)stack - start) < RTYPEDDATA_TYPE(fiber)->function.dsize(start);
    if (!in_fiber || !rr_is_readable(stack, sizeof *stack) || stack->top != top) return false;
    size_t used = (size_t)((const char *)rr_vm_stack_end(stack) - (const char *)top);
    return (const VALUE *)top > stack->words && rr_vm_stack_holds(stack, top) &&
           used % sizeof(rr_stack_frame) == 0 && used > RR_COUNT(FRAMES) * sizeof(rr_stack_frame) &&
           rr_is_readable(rr_vm_stack_end(stack) - 1, sizeof(rr_stack_frame));
}

static bool sort_holds(const rr_stack_frame *frame, sort sort) {
    const rr_vm_frame *raw = (const rr_vm_frame *)frame;
    if (raw->ep != frame->environment || !rr_is_readable(frame->environment - 2, 3 * sizeof(VALUE)))
        return false;
    rr_vm_place place;
    bool shown = rr_vm_place_of(frame, &place);
    return shown == (sort != C_BLOCK) && (place.entry != 0) == (sort <= C_METHOD) &&
           rr_stack_frame_is_c(frame) == (sort == C_METHOD || sort == C_BLOCK) &&
           rr_stack_frame_is_eval(frame) == (sort == EVAL) &&
           rr_stack_frame_is_handler(frame) == (sort == HANDLER) &&
           rr_vm_frame_is_method_block(raw) == (sort == METHOD_BLOCK) &&
           rr_vm_frame_is(raw, RR_VM_C_FRAME) == (sort == C_METHOD) &&
           rr_vm_frame_is(raw, RR_VM_BLOCK_FRAME) == (sort == BLOCK) &&
           rr_vm_frame_is(raw, RR_VM_UNREPORTED_FRAMES) == (sort >= C_BLOCK) &&
           rr_vm_frame_number(raw) == rr_vm_frame_number(rr_vm_caller(raw)) + 1;
}

static bool is_listed(VALUE entry) {
    VALUE listed[2 * RR_COUNT(FRAMES)];
    int lines[RR_COUNT(listed)];
    for (int at = rb_profile_frames(0, RR_COUNT(listed), listed, lines); at--;)
        if (listed[at] == entry) return true;
    return false;
}

static bool definition_holds(const rr_stack_frame *frame, VALUE entry, const expected *wanted) {
    const rr_vm_definition *definition = rr_vm_definition_in(entry);
    if (!rr_is_readable(definition, sizeof *definition)) return false;
    if (wanted->sort == METHOD)
        return definition->type == RR_VM_IN_RUBY && definition->body.code == frame->code;
    return !wanted->function ||
           (definition->type == RR_VM_IN_C && definition->body.c.function.of_none == wanted->function &&
            definition->body.c.arity == 0);
}

/* The API lists the entries of all methods but those from define_method, which comes last here. */
static bool method_holds(const rr_stack_frame *frame, const expected *wanted, bool at_top) {
    const rr_vm_frame *raw = (const rr_vm_frame *)frame;
    if (!is_object(rr_vm_frame_entry(raw))) return false;
    VALUE entry = rr_vm_method_entry(raw);
    if (!is_object(entry) || entry != rr_vm_entry_in(rr_vm_frame_entry(raw))) return false;
    if (wanted->sort != METHOD_BLOCK && !is_listed(entry)) return false;
    return definition_holds(frame, entry, wanted) && rr_vm_entry_name(entry) == rb_intern(wanted->method) &&
           (at_top || (frame->self == receiver && is_object(rr_vm_first_field(entry)) &&
                       rr_vm_entry_module(entry) == owner));
}

static bool enclosing_method_holds(const rr_stack_frame *frame, const char *method) {
    const VALUE *outer = rr_vm_outer_environment(frame->environment);
    if (!rr_is_readable(outer - 2, 3 * sizeof(VALUE)) || rr_vm_magic(outer) != RR_VM_METHOD_MAGIC)
        return false;
    VALUE entry = rr_vm_enclosing_entry(frame);
    return is_listed(entry) && rr_vm_entry_name(entry) == rb_intern(method);
}

static int64_t words_in(const rr_vm_code *code) {
    VALUE body = rb_ary_entry(rb_funcall(rb_iseqw_new(code), rb_intern("to_a"), 0), -1);
    long words = 0;
    for (long at = 0; RB_TYPE_P(body, T_ARRAY) && at < RARRAY_LEN(body); at++)
        if (RB_TYPE_P(RARRAY_AREF(body, at), T_ARRAY)) words += RARRAY_LEN(RARRAY_AREF(body, at));
    return words;
}

static bool code_holds(const rr_stack_frame *frame, uint32_t line) {
    const rr_vm_code *code = frame->code;
    if ((VALUE)code != ((const rr_vm_frame *)frame)->iseq || !is_object((VALUE)code) ||
        !rr_vm_is_internal((VALUE)code, RR_VM_CODE) || !rr_is_readable(code->body, sizeof *code->body))
        return false;
    int64_t position = rr_stack_frame_position(frame);
    return rr_vm_code_size(code) == words_in(code) && position > 0 && position < rr_vm_code_size(code) &&
           rr_vm_place_line((rr_vm_place){.code = code, .pc = frame->pc}) == line;
}

static const char *first_difference(rb_trace_arg_t *event) {
    if (!event_holds(event)) return "its events differ";
    const rr_vm_stack *stack = rr_vm_event_fiber(event);
    if (!stack_holds(stack, rr_vm_raw(event)->cfp)) return "its stacks differ";
    for (size_t at = 0; at < RR_COUNT(FRAMES); at++)
        if (!sort_holds(stack->top + at, FRAMES[at].sort)) return "its frames differ";
    for (size_t at = 0; at < RR_COUNT(FRAMES); at++)
        if (FRAMES[at].sort <= C_METHOD && !method_holds(stack->top + at, &FRAMES[at], at == 0))
            return "its methods differ";
    for (size_t at = 0; at < RR_COUNT(FRAMES); at++) {
        const expected *wanted = &FRAMES[at];
        if (wanted->sort > C_METHOD && wanted->method &&
            !enclosing_method_holds(stack->top + at, wanted->method))
            return "its blocks differ";
        if (wanted->line && !code_holds(stack->top + at, wanted->line)) return "its compiled code differs";
    }
    return NULL;
}

static void on_event(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    rr_vm_unknown = first_difference(event);
}

static VALUE compile_something(VALUE unused) {
    (void)unused;
    rr_vm_prepare_eval();
    return rb_eval_string("nil");
}

static VALUE remove_hook(VALUE hook) {
    rb_thread_remove_event_hook(rb_thread_current(), (rb_event_hook_func_t)hook);
    return Qnil;
}

/* This is the one event that needs no change to compiled code. Inside the block of another TracePoint none
 * comes, and the version number alone then decides. */
static VALUE fire(VALUE self) {
    rb_event_hook_func_t hook = (rb_event_hook_func_t)(void (*)(void))on_event;
    rb_thread_add_event_hook2(rb_thread_current(), hook, RUBY_EVENT_SCRIPT_COMPILED, Qnil,
                              RUBY_EVENT_HOOK_FLAG_SAFE | RUBY_EVENT_HOOK_FLAG_RAW_ARG);
    return rb_ensure(compile_something, self, remove_hook, (VALUE)hook);
}

static VALUE evaluate(VALUE self) {
    rr_vm_prepare_eval();
    return rb_obj_instance_eval(
        3, (VALUE[]){rb_str_new_cstr(EVALUATED), rb_str_new_cstr(__FILE__), INT2FIX(1)}, self);
}

static VALUE yield(VALUE self) {
    return rb_yield(self);
}

static VALUE call_block(RB_BLOCK_CALL_FUNC_ARGLIST(self, unused)) {
    (void)unused, (void)argc, (void)argv, (void)blockarg;
    return rb_yield(self);
}

static VALUE in_c(VALUE self) {
    return rb_block_call(self, rb_intern("yield"), 0, NULL, call_block, Qnil);
}

static void run_program(void) {
    VALUE module = rb_module_new(), object = rb_obj_alloc(rb_cObject);
    rb_define_method(module, "yield", yield, 0);
    rb_define_method(module, "in_c", in_c, 0);
    rb_define_method(module, "evaluate", evaluate, 0);
    rr_vm_prepare_eval();
    rb_mod_module_eval(3, (VALUE[]){rb_str_new_cstr(PROGRAM), rb_str_new_cstr(__FILE__), INT2FIX(1)}, module);
    rb_extend_object(object, module);
    VALUE innermost = rb_singleton_class(rb_singleton_class(object));
    rb_define_method(innermost, "fire", fire, 0);
    rb_define_alias(innermost, "fire_by_alias", "fire");
    owner = module;
    receiver = object;
    rb_funcall(object, rb_intern("method_block"), 0);
    RB_GC_GUARD(module);
    RB_GC_GUARD(object);
}

void rr_vm_check(void) {
    if (RR_VM_IS_NEWER)
        rr_vm_unknown = "it is newer than this rrtrace";
    else if (!rb_iseq_line_no || !rb_iseqw_new || !rb_iseqw_to_iseq)
        rr_vm_unknown = "it lacks the functions for debuggers";
    else if (RR_VM_LAYOUT_KNOWN)
        run_program();
}
