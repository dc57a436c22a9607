/* The VM counts all threads' allocations together. Only the holder of the GVL allocates, so whenever that
 * changes, what has been added belongs to the last one. */
#include "sources/usage.h"

#include "capture/context.h"
#include "platform/clock.h"
#include "sources/source.h"
#include "vm/heap.h"

/* The VM's hook can neither allocate nor lock, so a thread's number picks its place. */
enum { PLACES = 4096 };

static struct {
    uint64_t allocations; /* guarded by the GVL */
    atomic_bool waiting;
} accounts[PLACES];

static VALUE total_key = Qnil;
static atomic_bool counting;
static uint32_t holder;
static uint64_t total_before;
static atomic_uint waiters;
static _Atomic uint64_t tenancies;
static __thread struct {
    uint32_t thread;
    uint64_t tenancy;
} tenant;

static void hand_over(uint32_t thread) {
    uint64_t total = rb_gc_stat(total_key);
    accounts[holder % PLACES].allocations += total - total_before;
    total_before = total;
    holder = thread;
}

static void see_running(uint32_t thread) {
    if (tenant.thread != thread) {
        tenant.thread = thread;
        tenant.tenancy = ++tenancies;
    }
    if (counting && holder != thread) hand_over(thread);
}

void rr_usage_see_state(uint32_t thread, rr_thread_state state) {
    bool waiting = state == RR_STATE_READY;
    atomic_bool *known = &accounts[thread % PLACES].waiting;
    if (*known != waiting && atomic_exchange(known, waiting) != waiting) waiters += waiting ? 1 : -1U;
    if (state == RR_STATE_RUNNING) see_running(thread);
}

void rr_usage_see_ractor(void) {
    counting = false;
}

uint32_t rr_usage_gvl_waiters(void) {
    return waiters;
}

rr_usage rr_usage_now(void) {
    uint32_t thread = rr_context_ruby().thread;
    see_running(thread);
    if (counting) hand_over(thread);
    return (rr_usage){rr_clock_thread_cpu_ns(), accounts[thread % PLACES].allocations, tenant.tenancy};
}

/* Under M:N scheduling, the processor's time is that of a native thread which Ruby's threads share. */
void rr_usage_add_since(rr_details *details, const rr_usage *before) {
    rr_usage now = rr_usage_now();
    if (now.tenancy == before->tenancy) rr_details_int(details, "cpu_ns", now.cpu_ns - before->cpu_ns);
    if (counting) rr_details_int(details, "allocations", (int64_t)(now.allocations - before->allocations));
}

/* Only what is set is written, so that pages never used stay untouched. */
static void forget_waiters(void) {
    for (size_t at = 0; at < PLACES; at++)
        if (accounts[at].waiting) accounts[at].waiting = false;
    waiters = 0;
}

static void start(VALUE options) {
    (void)options;
    forget_waiters();
    total_key = rr_vm_gc_stat_key("total_allocated_objects");
    counting = !NIL_P(total_key);
}

static void stop(void) {
    counting = false;
}

const rr_source rr_source_usage = {.start = start, .stop = stop, .forked = forget_waiters};
