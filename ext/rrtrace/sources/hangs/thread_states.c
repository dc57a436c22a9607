#include "sources/hangs/thread_states.h"

#include <unistd.h>

#include "capture/call_ring.h"
#include "capture/numbering.h"
#include "platform/clock.h"
#include "platform/idle_threads.h"
#include "vm/other_threads.h"

/* The VM's hook can neither allocate nor lock, so a thread's number picks its place. */
enum { PLACES = 4096 };

typedef struct {
    uint32_t thread;
    rr_thread_state state;
    uint64_t ticks; /* every system call changes a state three times, and this clock is the cheapest */
} change;

static change changes[PLACES];
static struct {
    uint32_t thread;
    int64_t until;
} taken[PLACES];
static int64_t epoch_began;
static atomic_uint places_used;

void rr_thread_states_see(uint32_t thread, rr_thread_state state) {
    change *last = &changes[thread % PLACES];
    if (last->thread != thread || last->state != state)
        *last = (change){thread, state, rr_clock_ticks(rr_calls.clock)};
    if (thread % PLACES >= places_used) places_used = thread % PLACES + 1;
}

uint32_t rr_thread_states_count_ready(void) {
    uint32_t count = 0;
    for (const change *last = changes, *end = changes + places_used; last < end; last++)
        count += last->thread && last->state == RR_STATE_READY;
    return count;
}

/* A counter may start again from 0 when the machine is suspended. */
static int64_t ns_since(uint64_t ticks) {
    uint64_t now = rr_clock_ticks(rr_calls.clock);
    return now < ticks ? -1 : (int64_t)rr_clock_ns_of(now - ticks, rr_clock_rough_rate(rr_calls.clock));
}

/* Only what is set is written, so that pages never used stay untouched. */
void rr_thread_states_forget(void) {
    for (size_t at = 0; at < PLACES; at++) {
        if (changes[at].thread) changes[at].thread = 0;
        if (taken[at].thread) taken[at].thread = 0;
    }
    epoch_began = rr_clock_monotonic_ns();
}

rr_thread_now rr_thread_state_of(VALUE thread) {
    rr_thread_state state = rr_vm_thread_state(thread);
    uint32_t number = RR_VM_THREAD_EVENTS && rr_is_recording() ? rr_context_number_of(thread) : 0;
    change last = changes[number % PLACES];
    /* A thread whose wait is over looks suspended until it has the GVL. */
    if (number && last.thread == number && last.state <= RR_STATE_SUSPENDED)
        return (rr_thread_now){last.state, ns_since(last.ticks)};
    if (state != RR_STATE_SUSPENDED) return (rr_thread_now){state, -1};
    int64_t unchanged = number && !last.thread ? rr_clock_monotonic_ns() - epoch_began : -1;
    int64_t idle = rr_idle_thread_ns(rr_vm_thread_native_id(thread));
    /* In a forked child, Ruby may still give the main thread the id that it had in the parent. */
    if (idle < 0 && thread == rr_vm_next_thread(Qnil)) idle = rr_idle_thread_ns(getpid());
    return (rr_thread_now){state, RR_MAX(unchanged, idle)};
}

int64_t rr_thread_states_take(uint32_t thread, int64_t ns) {
    int64_t now = rr_clock_monotonic_ns();
    int64_t from = taken[thread % PLACES].thread == thread ? taken[thread % PLACES].until : 0;
    taken[thread % PLACES].thread = thread;
    taken[thread % PLACES].until = now;
    return RR_MIN(ns, now - from);
}
