/* The VM counts all threads' allocations together. Only the holder of the GVL allocates, so whenever that
 * changes, what has been added belongs to the last one. */
#include "sources/usage.h"

#include "capture/context.h"
#include "platform/clock.h"
#include "sources/source.h"
#include "vm/heap.h"

/* The VM's hook can neither allocate nor lock, so a thread's number picks its place. */
enum { PLACES = 4096 };

static uint64_t allocations[PLACES]; /* guarded by the GVL */

static VALUE total_key = Qnil;
static atomic_bool counting;
static uint32_t holder;
static uint64_t total_before;
static _Atomic uint64_t tenancies;
static __thread struct {
    uint32_t thread;
    uint64_t tenancy;
} tenant;

static void hand_over(uint32_t thread) {
    uint64_t total = rb_gc_stat(total_key);
    allocations[holder % PLACES] += total - total_before;
    total_before = total;
    holder = thread;
}

void rr_usage_see_running(uint32_t thread) {
    if (tenant.thread != thread) {
        tenant.thread = thread;
        tenant.tenancy = ++tenancies;
    }
    if (counting && holder != thread) hand_over(thread);
}

void rr_usage_see_ractor(void) {
    counting = false;
}

rr_usage rr_usage_now(void) {
    uint32_t thread = rr_context_ruby().thread;
    rr_usage_see_running(thread);
    if (counting) hand_over(thread);
    return (rr_usage){rr_clock_thread_cpu_ns(), allocations[thread % PLACES], tenant.tenancy};
}

/* Under M:N scheduling, the processor's time is that of a native thread which Ruby's threads share. */
void rr_usage_add_since(rr_details *details, const rr_usage *before) {
    rr_usage now = rr_usage_now();
    if (now.tenancy == before->tenancy) rr_details_int(details, "cpu_ns", now.cpu_ns - before->cpu_ns);
    if (counting) rr_details_int(details, "allocations", (int64_t)(now.allocations - before->allocations));
}

static void start(VALUE options) {
    (void)options;
    total_key = rr_vm_gc_stat_key("total_allocated_objects");
    counting = !NIL_P(total_key);
}

static void stop(void) {
    counting = false;
}

const rr_source rr_source_usage = {.start = start, .stop = stop};
