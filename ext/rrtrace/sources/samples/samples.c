#include "sources/samples/samples.h"

#include <errno.h>

#include "capture/context.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "capture/rings.h"
#include "methods/whole_stack.h"
#include "sources/samples/weights.h"
#include "sources/source.h"
#include "sources/usage.h"
#include "vm/other_threads.h"

static atomic_bool active;
static atomic_uint answered;
static atomic_bool waking;
static int64_t interval;
static uint32_t sample_name;
static void (*on_tick)(void);

/* The GVL guards it. A fiber's machine stack may have no room for so much. */
static uint8_t room[RR_MAX_DETAILS];

static rr_details details_of(rr_whole_stack stack, rr_weight weight) {
    rr_details details = RR_DETAILS_IN(room);
    rr_details_name(&details, "name", stack.innermost);
    rr_details_int(&details, "weight_ns", weight.ns);
    if (weight.suspended)
        rr_details_add(&details, &(rr_detail){.type = RR_DETAIL_TRUE, .label = rr_bytes_of("suspended")});
    rr_details_whole_stack(&details, "stack", stack);
    return details;
}

static void take_sample(void *unused) {
    (void)unused;
    if (!active || !rr_rings_current()) return;
    if (!rr_in_main_ractor()) {
        rr_weights_ignore(rr_context_native().thread);
        return;
    }
    rr_tick tick = rr_timer_answer();
    if (!RR_VM_THREAD_EVENTS) atomic_fetch_add_explicit(&answered, 1, memory_order_relaxed);
    if (!RR_VM_THREAD_EVENTS) rr_usage_see_running(rr_context_ruby().thread);
    if (on_tick) on_tick();
    rr_weight weight = rr_weights_take(rr_context_ruby().thread, &tick);
    /* Where a wait ended is worth knowing, even with no time to give it. */
    if (!RR_VM_THREAD_EVENTS && waking && atomic_exchange(&waking, false)) weight.ns = RR_MAX(weight.ns, 1);
    if (weight.ns <= 0 || rr_vm_thread_is_ours(rb_thread_current())) return;
    rr_whole_stack stack = rr_whole_stack_here(weight.suspended ? NULL : &tick.glimpse);
    RB_GC_GUARD(tick.glimpse.c_entry);
    if (!stack.innermost) return;
    rr_details details = details_of(stack, weight);
    rr_emit(RR_RECORD_INSTANT, sample_name, &details);
}

static rr_vm_job job = {.run = take_sample};

void rr_samples_on_tick(void (*also)(void)) {
    on_tick = also;
}

void rr_samples_see_state(uint32_t thread, rr_thread_state state) {
    if (!atomic_load_explicit(&active, memory_order_relaxed)) return;
    if (state == RR_STATE_EXITED) rr_timer_look_away();
    if (rr_weights_change_state(thread, state)) rr_vm_job_request(&job);
}

unsigned rr_samples_before_wait(void) {
    return atomic_load_explicit(&answered, memory_order_relaxed);
}

/* A request from a Ruby thread goes to that thread, which takes it unless another's turn comes first. */
void rr_samples_after_wait(unsigned before) {
    if (!active || rr_samples_before_wait() == before) return;
    waking = true;
    rr_vm_job_request(&job);
}

bool rr_samples_active(void) {
    return active;
}

bool rr_samples_take_weight(uint32_t thread, rr_thread_state state, int64_t *ns) {
    if (!active || (!RR_VM_THREAD_EVENTS && state != RR_STATE_RUNNING)) return false;
    *ns = rr_weights_take_other(thread);
    return true;
}

void rr_emit_with_stack(rr_record_type type, uint32_t name, const rr_details *details) {
    if (!active || !rr_in_main_ractor() || !rr_rings_current()) {
        rr_emit(type, name, details);
        return;
    }
    rr_whole_stack stack = rr_whole_stack_here(NULL);
    rr_details all = {room, RR_MIN(details->size, sizeof room), sizeof room};
    memcpy(room, details->data, all.size);
    rr_details_whole_stack(&all, "stack", stack);
    rr_emit(type, name, &all);
}

static void begin(void) {
    rr_weights_start(interval);
    rr_weights_change_state(rr_context_ruby().thread, RR_STATE_STARTED);
    rr_weights_change_state(rr_context_ruby().thread, RR_STATE_RUNNING);
    int failure = rr_vm_job_prepare(&job) ? rr_timer_start(&job, interval) : ENOBUFS;
    active = !failure;
    if (!failure) return;
    rr_add_note("samples_failed", "There are no samples: their timer could not be started: %s.",
                strerror(failure));
    rr_say("there are no samples: their timer could not be started: %s", strerror(failure));
}

static void start(VALUE options) {
    if (!rr_setting_has(options, "events", "samples")) return;
    interval = (int64_t)(NUM2DBL(rr_setting(options, "sample_interval")) * 1e9);
    if (!RR_VM_THREAD_EVENTS)
        rr_add_note(
            "waits_unsampled",
            "Ruby 3.1 does not report the GVL: samples lack the time for which a thread waited while another ran.");
    rr_vm_stack_locate();
    begin();
}

static void stop(void) {
    active = false;
    rr_timer_stop();
}

static void forked(void) {
    if (active) begin();
}

static void define(VALUE native) {
    (void)native;
    sample_name = rr_name_inline(RR_KIND_SAMPLE);
    rr_timer_init();
}

const rr_source rr_source_samples = {.define = define, .start = start, .stop = stop, .forked = forked};
