/* The two calls that lib/rrtrace/probes/rewriter.rb puts into each method. The first returns the record that
 * will end the call, as an Integer, and the second stores it. */
#include "capture/call_writer.h"
#include "capture/context.h"
#include "methods/probed_method.h"
#include "sources/source.h"
#include "vm/layout.h"

static bool active;

/* Levels pair calls up even where an interrupt or a full stack keeps a probe from running. These count the
 * stack's words and not its frames, which orders frames just as well. */
RR_INLINE uint64_t call_word(const VALUE *top, uint32_t name) {
    return rr_record_word(RR_RECORD_CALL, (uint32_t)((uintptr_t)top / sizeof(VALUE) * RR_LEVEL_FRAME), name);
}

_Static_assert(RR_RECORD_RETURN == RR_RECORD_CALL + 1 && RR_RECORD_LEAVE == RR_RECORD_ENTER + 1,
               "the type that ends a span follows the one that begins it");

RR_INLINE VALUE ending_of(uint64_t word) {
    return RB_INT2FIX((long)word + 1);
}

/* Out of the way, like the next, so that the usual path needs no stack frame and takes no branch. */
static __attribute__((cold)) RR_NOINLINE VALUE put_slowly(uint64_t word, VALUE result) {
    rr_calls_put(&rr_native_context, word);
    return result;
}

static __attribute__((cold)) RR_NOINLINE VALUE enter_slowly(const VALUE *top) {
    bool leveled = false;
    rr_method method = rr_in_main_ractor() ? rr_probed_method(rr_vm_likely_entry(top), &leveled)
                                           : rr_probed_method_elsewhere();
    if (method.flags & RR_METHOD_SKIPPED) return Qnil;
    uint64_t word = leveled ? call_word(top, method.name) : rr_record_word(RR_RECORD_ENTER, 0, method.name);
    return put_slowly(word, ending_of(word));
}

static VALUE probe_enter(int count, VALUE *top, VALUE self) {
    (void)count, (void)self;
    if (RR_UNLIKELY(!active)) return Qnil;
    if (RR_UNLIKELY(!rr_calls_ready(&rr_native_context))) return enter_slowly(top);
    VALUE entry = rr_vm_likely_entry(top);
    const rr_method_slot *slot = rr_method_slot_for(entry, RR_PROBED);
    if (RR_UNLIKELY(slot->key != entry || slot->method.flags)) return enter_slowly(top);
    uint64_t word = call_word(top, slot->method.name);
    if (RR_UNLIKELY(rr_calls.clock != RR_CLOCK_COUNTER)) return put_slowly(word, ending_of(word));
    rr_calls_store(word);
    return ending_of(word);
}

static VALUE probe_leave(VALUE self, VALUE ending) {
    (void)self;
    if (RR_UNLIKELY(!active)) return Qnil;
    uint64_t word = ending >> 1;
    if (RR_UNLIKELY(!rr_calls_ready(&rr_native_context) || rr_calls.clock != RR_CLOCK_COUNTER))
        return put_slowly(word, Qnil);
    rr_calls_store(word);
    return Qnil;
}

/* Another Ractor must never find the constant missing, so it is overwritten, without Ruby's warning. */
static VALUE set_entry(VALUE receiver) {
    ruby_verbose = Qnil;
    rb_const_set(rb_define_module("Rrtrace"), rb_intern("PROBE_ENTRY"), receiver);
    return Qnil;
}

static VALUE set_verbose(VALUE verbose) {
    return ruby_verbose = verbose;
}

static VALUE arm_probes(VALUE native, VALUE armed) {
    return rb_ensure(set_entry, RTEST(armed) ? native : Qnil, set_verbose, ruby_verbose);
}

static VALUE probes_active_p(VALUE self) {
    (void)self;
    return active ? Qtrue : Qfalse;
}

static void define(VALUE native) {
    rr_probed_methods_init();
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(native, "probe_enter", probe_enter, -1);
    rb_define_singleton_method(native, "probe_leave", probe_leave, 1);
    rb_ext_ractor_safe(false);
    rb_define_singleton_method(native, "arm_probes", arm_probes, 1);
    rb_define_singleton_method(native, "probes_active?", probes_active_p, 0);
    /* Rare names: defining a constant throws away the machine code that uses any other of that name. */
    rb_define_const(rb_define_module("Rrtrace"), "PROBE_ENTRY", Qnil);
    rb_define_const(rb_define_module("Rrtrace"), "PROBE_EXIT", native);
}

static void start(VALUE options) {
    active = rr_setting_has(options, "engine", "probes") && rr_setting_has(options, "events", "calls") &&
             RARRAY_LEN(rr_setting(options, "target")) == 0;
}

static void stop(void) {
    active = false;
}

const rr_source rr_source_probes = {.define = define, .start = start, .stop = stop};
