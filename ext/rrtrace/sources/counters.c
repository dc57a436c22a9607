/* Counters: values over time, the process's own and those of Rrtrace.count. */
#include <errno.h>

#include "capture/emit.h"
#include "capture/names.h"
#include "capture/rings.h"
#include "platform/resident.h"
#include "sources/hangs/thread_states.h"
#include "sources/samples/samples.h"
#include "sources/samples/timer.h"
#include "sources/source.h"
#include "sources/spans.h"
#include "vm/heap.h"
#include "vm/threads.h"

static const int64_t PERIOD = 20 * RR_MS, JIT_PERIOD = 1000 * RR_MS;

static const char *const heap_labels[] = {"heap_live_slots", "heap_free_slots", "malloc_increase_bytes"};
static VALUE heap_keys[RR_COUNT(heap_labels)];

static bool active, own_timer;
static int64_t due, jit_due, jit_bytes;
static uint32_t users_name;

static void record(const char *label, int64_t value) {
    uint8_t room[32];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_int(&details, "value", value);
    rr_emit(RR_RECORD_INSTANT, rr_name_intern(RR_KIND_COUNTER, rr_bytes_of(label), (rr_bytes){0}, 0),
            &details);
}

/* Even those that have not changed, since the flight recorder saves any part of its ring. */
static void record_all(void) {
    int64_t resident = rr_resident_bytes();
    if (resident) record("rss_bytes", resident);
    for (size_t at = 0; at < RR_COUNT(heap_keys); at++)
        if (!NIL_P(heap_keys[at])) record(heap_labels[at], (int64_t)rb_gc_stat(heap_keys[at]));
    if (RR_VM_THREAD_EVENTS) record("gvl_waiting_threads", rr_thread_states_count_ready());
    if (jit_bytes) record("yjit_code_bytes", jit_bytes);
}

static void on_samplers_tick(void) {
    if (!active || rr_timer_now() < due) return;
    due = rr_timer_now() + PERIOD;
    record_all();
}

static void on_own_tick(void *unused) {
    (void)unused;
    if (!own_timer || !rr_rings_current() || !rr_in_main_ractor()) return;
    rr_timer_answer();
    rr_timer_look_away();
    record_all();
}

static rr_vm_job job = {.run = on_own_tick};

static void begin(void) {
    due = jit_due = 0;
    record_all();
    if (!own_timer) return;
    int failure = rr_vm_job_prepare(&job) ? rr_timer_start(&job, PERIOD) : ENOBUFS;
    rr_timer_look_away();
    if (failure)
        rr_add_note("counters_failed", "Counters were read only at the start and the end: %s.",
                    strerror(failure));
}

static void start(VALUE options) {
    if (!rr_setting_has(options, "events", "counters")) return;
    for (size_t at = 0; at < RR_COUNT(heap_keys); at++) heap_keys[at] = rr_vm_gc_stat_key(heap_labels[at]);
    active = true;
    own_timer = !rr_setting_has(options, "events", "samples");
    jit_bytes = 0;
    begin();
}

static void stop(void) {
    if (own_timer) rr_timer_stop();
    active = own_timer = false;
}

static void forked(void) {
    if (active) begin();
}

/* Only a Ruby method tells the JIT's size, and the timer's job must call none. So the block gives it, or nil.
 * Unless `now` is true, that is at most once in a while. */
static VALUE read_counters(VALUE self, VALUE now) {
    if (!active || (!RTEST(now) && rr_clock_monotonic_ns() < jit_due)) return self;
    jit_due = rr_clock_monotonic_ns() + JIT_PERIOD;
    VALUE size = rb_yield_values(0);
    if (FIXNUM_P(size)) jit_bytes = FIX2LONG(size);
    if (active) record_all();
    return self;
}

/* A mistake raises whether or not anything is being recorded. */
static VALUE count(VALUE self, VALUE name, VALUE value) {
    (void)self;
    rr_span_check_name(name);
    if (!RTEST(rb_obj_is_kind_of(value, rb_cNumeric)))
        rb_raise(rb_eTypeError, "the value must be a number, not %s", rb_obj_classname(value));
    rr_detail number = {.type = FIXNUM_P(value) ? RR_DETAIL_INT : RR_DETAIL_FLOAT, rr_bytes_of("value")};
    if (FIXNUM_P(value))
        number.number = FIX2LONG(value);
    else
        number.real = NUM2DBL(value);
    if (!rr_is_recording()) return Qnil;
    uint8_t room[RR_SPAN_NAME_SIZE + 128];
    rr_details details = RR_DETAILS_IN(room);
    rr_span_add_name(&details, name);
    rr_details_add(&details, &number);
    rr_emit(RR_RECORD_INSTANT, users_name, &details);
    return Qnil;
}

static void define(VALUE native) {
    rr_samples_on_tick(on_samplers_tick);
    users_name = rr_name_inline(RR_KIND_COUNTER);
    rb_define_singleton_method(native, "read_counters", read_counters, 1);
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(rb_define_module("Rrtrace"), "count", count, 2);
    rb_ext_ractor_safe(false);
}

const rr_source rr_source_counters = {.define = define, .start = start, .stop = stop, .forked = forked};
