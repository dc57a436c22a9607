#include "capture/numbering.h"

#include "capture/call_ring.h"
#include "capture/living_threads.h"
#include "vm/threads.h"

static _Atomic uint32_t threads_numbered, fibers_numbered;

void rr_context_new_epoch(void) {
    rr_epoch++;
    threads_numbered = fibers_numbered = 0;
    rr_calls_disown();
}

void rr_context_enter_thread(uint32_t thread) {
    rr_native_context = (rr_context){rr_epoch, thread ? thread : ++threads_numbered, 0};
    if (atomic_load_explicit(&rr_calls.owner, memory_order_relaxed) == &rr_native_context) rr_calls_disown();
}

/* The number that the calling thread was given while it waited, or 0. */
static uint32_t take_reserved(void) {
    if (RR_VM_THREAD_DATA || !ruby_native_thread_p()) return 0;
    uint32_t number = rr_living_thread_number(rb_thread_current());
    rr_living_thread_remove(rb_thread_current());
    return number;
}

/* Never inlined: under M:N scheduling, a caller can find itself on another native thread after a Ruby call.
 */
RR_NOINLINE rr_context rr_context_native(void) {
    if (RR_UNLIKELY(rr_native_context.epoch != rr_epoch)) rr_context_enter_thread(take_reserved());
    return rr_native_context;
}

static uint64_t tagged(uint32_t thread) {
    return (uint64_t)rr_epoch << 32 | thread;
}

static uint32_t untagged(uint64_t tag) {
    return tag >> 32 == rr_epoch ? (uint32_t)tag : 0;
}

uint32_t rr_context_number_of(VALUE thread) {
    uint32_t number = rr_living_thread_number(thread);
    return number ? number : untagged(rr_vm_thread_tag(thread));
}

uint32_t rr_context_number_living(VALUE thread) {
    uint32_t number = rr_living_thread_number(thread);
    if (number || !RR_VM_THREAD_DATA) return number;
    number = ++threads_numbered;
    rr_living_thread_add(thread, number);
    return number;
}

void rr_context_number_waiting(VALUE thread) {
    if (RR_VM_THREAD_DATA || rr_context_number_of(thread)) return;
    uint32_t number = ++threads_numbered;
    rr_vm_set_thread_tag(thread, tagged(number));
    rr_living_thread_add(thread, number);
}

/* The tag outlasts the thread's run, for a name that comes later. */
static uint32_t number_by_thread(VALUE thread) {
    uint32_t number = rr_context_number_living(thread);
    if (rr_vm_thread_tag(thread) != tagged(number)) rr_vm_set_thread_tag(thread, tagged(number));
    return number;
}

/* Where the VM's events do not say of which thread, a Ruby thread keeps to one native thread, whose own
 * storage holds the number. Native threads are reused, and Ruby 3.1 has no event that says so in every
 * Ractor. */
static uint32_t number_by_native_thread(VALUE thread) {
    static __thread uint64_t taken; /* the number that a Ruby thread here has already had */
    uint32_t number = rr_context_native().thread;
    if (rr_context_number_of(thread) == number || RB_OBJ_FROZEN(thread)) return number;
    if (taken == tagged(number)) rr_context_enter_thread(0);
    taken = tagged(rr_native_context.thread);
    rr_vm_set_thread_tag(thread, taken);
    return rr_native_context.thread;
}

rr_context rr_context_new_fiber(void) {
    VALUE thread = rb_thread_current();
    uint32_t number = RR_VM_THREAD_DATA ? number_by_thread(thread) : number_by_native_thread(thread);
    return (rr_context){rr_epoch, number, ++fibers_numbered};
}
