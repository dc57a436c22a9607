#include "session/session.h"

#include "base/reserve.h"
#include "capture/context.h"
#include "capture/names.h"
#include "capture/no_memory.h"
#include "capture/rings.h"
#include "methods/filter.h"
#include "session/facts.h"
#include "session/sources.h"
#include "sources/source.h"
#include "vm/errors.h"
#include "vm/hooks.h"
#include "vm/labels.h"
#include "wire/details.h"

/* The call ring holds about 30 ms of the busiest program, which covers a collector that is briefly
 * descheduled.
 */
static const rr_region_sizes STREAMING = {.calls = 1 << 20, .side = 1 << 18, .log = 64 << 20};

static bool started;

/* The side ring gets the largest power of two within its share. That is a quarter, but with samples and no
 * hooks on calls, stacks take far more room than calls do. */
static rr_region_sizes flight_sizes(VALUE options) {
    bool mostly_stacks =
        rr_setting_has(options, "events", "samples") && !RTEST(rr_setting(options, "call_hooks"));
    double share = mostly_stacks ? 0.875 : 0.25;
    uint64_t records =
        RR_MAX(NUM2ULL(rr_setting(options, "buffer")) / sizeof(rr_record), 2 * (uint64_t)RR_MIN_SIDE_RECORDS);
    uint64_t side = RR_MIN_SIDE_RECORDS;
    while ((double)(side * 2) <= share * (double)records && side * 2 + RR_MIN_SIDE_RECORDS <= records)
        side *= 2;
    return (rr_region_sizes){(records - side) / RR_CALL_BLOCK * RR_CALL_BLOCK, side, STREAMING.log};
}

static const char *string_or_null(volatile VALUE *value) {
    return NIL_P(*value) ? NULL : rb_string_value_cstr(value);
}

static void tell_of_unknown_vm(void) {
    static bool said;
    rr_add_note("unknown_vm",
                "Only the public API of this Ruby is used, since %s. Tracing costs more, samples "
                "are less exact, and some events cannot be seen.",
                rr_vm_unknown);
    if (!said)
        rr_say("only the public API of this Ruby is used, since %s: tracing costs more", rr_vm_unknown);
    said = true;
}

static void forked(void) {
    rr_context_fiber();
    rr_sources_forked();
}

/* `address` is the collector's, or nil for the flight recorder. `facts` describe the process. */
static VALUE start(VALUE self, VALUE options, VALUE address, VALUE output, VALUE facts) {
    if (started) return Qfalse;
    Check_Type(options, T_HASH);
    Check_Type(facts, T_HASH);
    uint8_t room[2900];
    rr_details details = RR_DETAILS_IN(room);
    rr_filter_set(rr_setting(options, "only"), rr_setting(options, "except"), rr_setting(facts, "directory"));
    rr_facts_describe(&details, facts, options);
    rr_rings_plan plan = {NIL_P(address) ? flight_sizes(options) : STREAMING, string_or_null(&address),
                          string_or_null(&output), rr_details_bytes(&details), forked};
    rr_error error;
    if (!rr_rings_open(&plan, &error)) rr_raise(&error);
    started = true;
    if (!rr_reserve_fill()) rr_no_memory(); /* the start itself has had to draw on it */
    rr_context_fiber();                     /* the starting thread is number 1 */
    if (rr_vm_unknown) tell_of_unknown_vm();
    rr_sources_start(options);
    rr_hooks_install();
    return self;
}

static VALUE stop(VALUE self) {
    if (!started) return Qfalse;
    started = false;
    rr_hooks_remove();
    rr_sources_stop();
    rr_rings_close();
    return self;
}

static VALUE reserve_memory(VALUE self) {
    (void)self;
    if (rr_reserve_fill()) return Qtrue;
    rr_say("out of memory: tracing has not started");
    return Qfalse;
}

static VALUE note(VALUE self, VALUE code, VALUE sentence) {
    rr_buffer text = {0};
    rr_label_string(&text, sentence);
    rr_rings_current();
    rr_add_note(rb_id2name(rb_sym2id(code)), "%s", rr_buffer_terminated(&text));
    rr_buffer_free(&text);
    return self;
}

static VALUE say(VALUE self, VALUE sentence) {
    rr_buffer text = {0};
    rr_label_string(&text, sentence);
    rr_say("%s", rr_buffer_terminated(&text));
    rr_buffer_free(&text);
    return self;
}

void rr_session_define(VALUE native) {
    rb_define_singleton_method(native, "reserve_memory", reserve_memory, 0);
    rb_define_singleton_method(native, "start", start, 4);
    rb_define_singleton_method(native, "stop", stop, 0);
    rb_define_singleton_method(native, "note", note, 2);
    rb_define_singleton_method(native, "say", say, 1);
}
