/* The two calls that lib/rrtrace/probes/rewriter.rb puts into each method. The first returns the record that
 * will end the call, as an Integer, and the second stores it. As builtins, they give an interrupt no place to
 * land that the method does not have anyway. Where there can be none, they are methods. */
#include "capture/call_writer.h"
#include "capture/context.h"
#include "methods/probed_method.h"
#include "sources/source.h"
#include "vm/builtins.h"
#include "vm/layout.h"

static bool active;

/* Levels pair calls up even where the end of one goes unrecorded. */
RR_INLINE uint64_t call_word(const rr_vm_frame *frame, uint32_t name) {
    return rr_record_word(RR_RECORD_CALL, rr_vm_frame_number(frame) * RR_LEVEL_FRAME, name);
}

_Static_assert(RR_RECORD_RETURN == RR_RECORD_CALL + 1 && RR_RECORD_LEAVE == RR_RECORD_ENTER + 1,
               "the type that ends a span follows the one that begins it");

/* RB_INT2FIX takes a long, which on Windows has no room for the name. */
RR_INLINE VALUE ending_of(uint64_t word) {
    return (VALUE)(word + 1) << 1 | RUBY_FIXNUM_FLAG;
}

/* Out of the way, like the next, so that the usual path needs no stack frame and takes no branch. */
static __attribute__((cold)) RR_NOINLINE VALUE put_slowly(uint64_t word, VALUE result) {
    rr_calls_put(&rr_native_context, word);
    return result;
}

/* Without a frame, the call has no level. */
static __attribute__((cold)) RR_NOINLINE VALUE enter_slowly(const rr_vm_frame *frame) {
    rr_method method = rr_probed_method(frame ? rr_vm_method_entry(frame) : rr_calling_method());
    if (method.flags & RR_METHOD_SKIPPED) return Qnil;
    uint64_t word = frame && rr_in_main_ractor() ? call_word(frame, method.name)
                                                 : rr_record_word(RR_RECORD_ENTER, 0, method.name);
    return put_slowly(word, ending_of(word));
}

static VALUE builtin_enter(const rr_vm_stack *stack, VALUE self, VALUE marker) {
    (void)self, (void)marker;
    if (RR_UNLIKELY(!active)) return Qnil;
    const rr_vm_frame *frame = (const rr_vm_frame *)stack->top;
    if (RR_UNLIKELY(!rr_calls_ready(&rr_native_context))) return enter_slowly(frame);
    VALUE entry = rr_vm_frame_entry(frame);
    const rr_method_slot *slot = rr_method_slot_for(entry, RR_PROBED);
    if (RR_UNLIKELY(slot->key != entry || slot->method.flags)) return enter_slowly(frame);
    uint64_t word = call_word(frame, slot->method.name);
    if (RR_UNLIKELY(rr_calls.clock != RR_CLOCK_COUNTER)) return put_slowly(word, ending_of(word));
    rr_calls_store(word);
    return ending_of(word);
}

RR_INLINE VALUE leave(VALUE ending) {
    if (RR_UNLIKELY(!RB_FIXNUM_P(ending) || !active)) return Qnil;
    uint64_t word = ending >> 1;
    if (RR_UNLIKELY(!rr_calls_ready(&rr_native_context) || rr_calls.clock != RR_CLOCK_COUNTER))
        return put_slowly(word, Qnil);
    rr_calls_store(word);
    return Qnil;
}

static VALUE builtin_leave(const rr_vm_stack *stack, VALUE self, VALUE ending, VALUE marker) {
    (void)stack, (void)self, (void)marker;
    return leave(ending);
}

static VALUE probe_enter(VALUE self) {
    (void)self;
    return active ? enter_slowly(NULL) : Qnil;
}

static VALUE probe_leave(VALUE self, VALUE ending) {
    (void)self;
    return leave(ending);
}

static rr_builtin builtins[] = {
    {.function = {.function = (void (*)(void))builtin_enter, .argument_count = 1, .name = "rrtrace_enter"}},
    {.function = {.function = (void (*)(void))builtin_leave, .argument_count = 2, .name = "rrtrace_leave"}},
};

static VALUE prepare_builtin_probes(VALUE self) {
    (void)self;
    builtins[0].marker = ID2SYM(rb_intern("__rrtrace_call_begins"));
    builtins[1].marker = ID2SYM(rb_intern("__rrtrace_call_ends"));
    return rr_builtins_init() ? Qtrue : Qfalse;
}

static VALUE link_probes(VALUE self, VALUE code) {
    (void)self;
    if (!rb_obj_is_kind_of(code, rb_path2class("RubyVM::InstructionSequence")))
        rb_raise(rb_eTypeError, "only compiled code can be linked");
    rr_builtins_link(code, builtins, sizeof builtins / sizeof *builtins);
    return code;
}

static VALUE probes_active_p(VALUE self) {
    (void)self;
    return active ? Qtrue : Qfalse;
}

static void define(VALUE native) {
    rr_probed_methods_init();
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(native, "probe_enter", probe_enter, 0);
    rb_define_singleton_method(native, "probe_leave", probe_leave, 1);
    rb_ext_ractor_safe(false);
    rb_define_singleton_method(native, "prepare_builtin_probes", prepare_builtin_probes, 0);
    rb_define_singleton_method(native, "link_probes", link_probes, 1);
    rb_define_singleton_method(native, "probes_active?", probes_active_p, 0);
    rb_define_const(rb_define_module("Rrtrace"), "PROBES", native);
}

static void start(VALUE options) {
    active = rr_setting_has(options, "engine", "probes") && rr_setting_has(options, "events", "calls") &&
             RARRAY_LEN(rr_setting(options, "target")) == 0;
}

static void stop(void) {
    active = false;
}

const rr_source rr_source_probes = {.define = define, .start = start, .stop = stop};
