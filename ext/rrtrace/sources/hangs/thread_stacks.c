#include "sources/hangs/thread_stacks.h"

#include "base/memory.h"
#include "capture/context.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "capture/rings.h"
#include "platform/clock.h"
#include "sources/hangs/thread_states.h"
#include "sources/samples/samples.h"
#include "sources/source.h"
#include "sources/threads.h"
#include "vm/other_threads.h"

static uint32_t sample_name;

rr_whole_stack rr_thread_stack(VALUE thread, rr_look look, rr_buffer *room) {
    return look == RR_LOOK_WITH_GVL ? rr_whole_stack_of(thread) : rr_whole_stack_standing(thread, room);
}

/* A sample with no weight would be no sample, so one that stands for no time gets a nanosecond. */
static void emit_sample(uint32_t number, rr_thread_now now, bool calling, rr_whole_stack stack) {
    bool suspended = now.state == RR_STATE_SUSPENDED;
    int64_t ns = 0;
    if (!calling && !rr_samples_take_weight(number, now.state, &ns) && now.state != RR_STATE_READY)
        ns = rr_thread_states_take(number, now.for_ns);
    size_t size = stack.frames.size + 128;
    rr_details details = {rr_alloc(size), 0, size};
    rr_details_name(&details, "name", stack.innermost);
    rr_details_int(&details, "weight_ns", RR_MAX(ns, 1));
    if (suspended)
        rr_details_add(&details, &(rr_detail){.type = RR_DETAIL_TRUE, .label = rr_bytes_of("suspended")});
    if (suspended && now.for_ns >= 0) rr_details_int(&details, "waiting_ns", now.for_ns);
    rr_details_whole_stack(&details, "stack", stack);
    rr_message message =
        rr_message_of((rr_context){.thread = number}, RR_RECORD_INSTANT, sample_name, &details);
    const rr_region *region = rr_rings_acquire();
    if (region) rr_emit_message(region, &message);
    free(details.data);
}

/* Where nothing else is sampled, a program with one thread gets a file with no samples, which any reader
 * opens. */
static void sample(VALUE thread, rr_look look) {
    bool calling = look == RR_LOOK_WITH_GVL && thread == rb_thread_current();
    uint32_t number = rr_context_number_of(thread);
    if (!number || rr_vm_thread_is_ours(thread) || (calling && !rr_samples_active())) return;
    rr_buffer room = {0};
    rr_whole_stack stack = rr_thread_stack(thread, look, &room);
    if (stack.innermost) emit_sample(number, rr_thread_state_of(thread), calling, stack);
    rr_buffer_free(&room);
}

void rr_sample_all_threads(rr_look look) {
    if (look == RR_LOOK_BLIND) return;
    for (VALUE thread = rr_vm_next_thread(Qnil); !NIL_P(thread); thread = rr_vm_next_thread(thread)) {
        rr_threads_named(thread, rr_vm_thread_name(thread));
        sample(thread, look);
    }
}

/* With hundreds of threads, it lets the others run in between. */
static VALUE sample_threads(VALUE self) {
    VALUE threads = rr_vm_threads();
    int64_t turn_began = rr_clock_monotonic_ns();
    for (long at = 0; at < RARRAY_LEN(threads) && rr_rings_current(); at++) {
        sample(RARRAY_AREF(threads, at), RR_LOOK_WITH_GVL);
        if (rr_clock_monotonic_ns() - turn_began < RR_MS) continue;
        rb_thread_schedule();
        turn_began = rr_clock_monotonic_ns();
    }
    RB_GC_GUARD(threads);
    return self;
}

static void define(VALUE native) {
    sample_name = rr_name_inline(RR_KIND_SAMPLE);
    rb_define_singleton_method(native, "sample_threads", sample_threads, 0);
}

const rr_source rr_source_thread_stacks = {.define = define};
