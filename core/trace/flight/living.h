/* The threads and fibers that were alive at one place in the rings, with their open spans. A fiber is held
 * only while it runs or has open spans. All memory is a pool's, and what finds none gives NULL or false. */
#ifndef RR_TRACE_FLIGHT_LIVING_H
#define RR_TRACE_FLIGHT_LIVING_H

#include "trace/flight/pool.h"
#include "trace/write/stream.h"
#include "wire/record.h"

typedef struct rr_living_fiber {
    struct rr_living_fiber *same_hash, *next, **link; /* the last two in its thread's list */
    uint32_t thread, number;
    uint64_t away_since;
    rr_open_span *spans; /* `key` is the name's id, and `start` is in steady ticks */
    size_t count, spans_capacity;
    uint8_t *details;
    size_t details_size, details_capacity; /* both capacities are in bytes */
} rr_living_fiber;

typedef struct rr_living_thread {
    struct rr_living_thread *same_hash;
    rr_living_fiber *current, *fibers;
    uint32_t number;
    bool started, has_state; /* whether its start, and any state, was seen */
    rr_thread_state state;
    uint64_t since, state_since;
} rr_living_thread;

enum { RR_LIVING_THREAD_HASHES = 512, RR_LIVING_FIBER_HASHES = 4096 };

/* A zeroed one with a pool is empty. */
typedef struct {
    rr_pool *pool;
    size_t thread_count, sweep_at;
    rr_living_thread *threads[RR_LIVING_THREAD_HASHES];
    rr_living_fiber *fibers[RR_LIVING_FIBER_HASHES];
    uint32_t exited[1024]; /* the numbers of the last threads that did */
} rr_living;

rr_living_thread *rr_living_find_thread(const rr_living *living, uint32_t number);
rr_living_fiber *rr_living_find_fiber(const rr_living *living, uint32_t thread, uint32_t number);

/* These two add what they do not find. The first may remove threads of which there is nothing to remember. */
rr_living_thread *rr_living_reach_thread(rr_living *living, uint32_t number, uint64_t time);
rr_living_fiber *rr_living_reach_fiber(rr_living *living, rr_living_thread *thread, uint32_t number);

void rr_living_remove_fiber(rr_living *living, rr_living_thread *thread, rr_living_fiber *fiber);
void rr_living_remove_thread(rr_living *living, rr_living_thread *thread, bool exited);

static inline bool rr_living_has_exited(const rr_living *living, uint32_t thread) {
    return thread && living->exited[thread % RR_COUNT(living->exited)] == thread;
}

/* The thread after this one, in no order, or the first after NULL. NULL at the end. */
rr_living_thread *rr_living_next(const rr_living *living, const rr_living_thread *thread);

/* Opens a span with these details. */
bool rr_living_push(rr_living *living, rr_living_fiber *fiber, rr_open_span span, rr_bytes details);

/* `to` is empty. */
bool rr_living_copy(rr_living *to, const rr_living *from);

#endif
