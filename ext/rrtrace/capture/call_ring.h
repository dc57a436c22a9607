/* The place in the call ring at which the main Ractor writes. The GVL serialises its calls, so a record is
 * two stores and a published count: no lock, no allocation, no system call. */
#ifndef RR_CAPTURE_CALL_RING_H
#define RR_CAPTURE_CALL_RING_H

#include <stdbool.h>
#include <stddef.h>

#include "base/compiler.h"
#include "platform/clock.h"
#include "state.h"
#include "wire/region.h"

typedef struct {
    /* Stands for the fiber that the ring's last CONTEXT record named. Hooks use the VM's execution context.
     * Code that cannot see it uses &rr_native_context: the owner is cleared whenever that thread turns to
     * another fiber or Ruby thread, and when recording stops. Never another Ractor's. */
    _Atomic(const void *) owner;
    uint64_t head, limit; /* counts of records; the ring has room up to `limit` */
    uintptr_t base;       /* record `head` is at base + 16 * head */
    _Atomic uint64_t *published;
    rr_clock clock;
    rr_context announced; /* by the last CONTEXT record */
    bool dropping;
} rr_call_ring;

extern RR_HIDDEN rr_call_ring rr_calls;

enum { RR_PREFETCHED_RECORDS = 32 };

RR_INLINE bool rr_calls_ready(const void *owner) {
    return atomic_load_explicit(&rr_calls.owner, memory_order_relaxed) == owner &&
           rr_calls.head != rr_calls.limit;
}

RR_INLINE void rr_calls_store_record(rr_record record) {
    uint64_t head = rr_calls.head;
    _Atomic uint64_t *published = rr_calls.published;
    rr_record *to = (rr_record *)(rr_calls.base + head * sizeof record);
    /* Fetched as data that is used once, the ring pushes less of the program out of the caches. */
    __builtin_prefetch(to + RR_PREFETCHED_RECORDS, 0, 0);
    *to = record;
    rr_calls.head = head + 1;
    atomic_store_explicit(published, head + 1, memory_order_release);
}

/* Only straight after rr_calls_ready. */
RR_INLINE void rr_calls_store(uint64_t word) {
    rr_calls_store_record((rr_record){rr_clock_ticks(rr_calls.clock), word});
}

/* Sends the next record down the slow path. Any thread may call it. */
static inline void rr_calls_disown(void) {
    atomic_store_explicit(&rr_calls.owner, NULL, memory_order_relaxed);
}

/* Starts on new rings. */
void rr_calls_attach(const rr_region *region);

#endif
