/* What is kept of the records that the flight recorder has overwritten: entries of varying size, in the order
 * in which they ended, in a fixed amount of memory. Times are steady ticks (trace/flight/steady.h). */
#ifndef RR_TRACE_FLIGHT_STORE_H
#define RR_TRACE_FLIGHT_STORE_H

#include "base/buffer.h"
#include "trace/flight/pool.h"

typedef enum {
    RR_KEPT_NOTHING, /* it goes at the next rr_store_compact */
    RR_KEPT_THREAD,  /* from its start, or with RR_SPAN_CLIPPED from when it was first seen, to its exit */
    RR_KEPT_STATE,   /* the name is an rr_thread_state */
    RR_KEPT_SPAN,
    RR_KEPT_AWAY, /* the fiber was switched out */
    RR_KEPT_SAMPLE,
} rr_kept_type;

/* The details of its start follow it, and then those of its end. */
typedef struct {
    union {
        uint64_t start;
        uint64_t weight_ns; /* of a sample, with those that it stands for */
    };
    uint64_t end;
    uint32_t name, thread, fiber, depth;
    uint16_t start_size, end_size;
    uint8_t type;
    uint8_t flags;  /* RR_SPAN_ */
    bool suspended; /* a sample of a wait */
} rr_kept;

typedef struct {
    uint8_t *data;
    size_t size, capacity;
} rr_store;

static inline size_t rr_kept_size(const rr_kept *kept) {
    return sizeof *kept + ((size_t)kept->start_size + kept->end_size + 7) / 8 * 8;
}

static inline rr_bytes rr_kept_start_details(const rr_kept *kept) {
    return (rr_bytes){(const uint8_t *)(kept + 1), kept->start_size};
}

static inline rr_bytes rr_kept_end_details(const rr_kept *kept) {
    return (rr_bytes){(const uint8_t *)(kept + 1) + kept->start_size, kept->end_size};
}

/* The entry after `kept`, or the first after NULL. NULL at the end. */
static inline rr_kept *rr_store_next(const rr_store *store, const rr_kept *kept) {
    size_t at = kept ? (size_t)((const uint8_t *)kept - store->data) + rr_kept_size(kept) : 0;
    return at < store->size ? (rr_kept *)(store->data + at) : NULL;
}

/* A store that has filled is brought down to this size. */
static inline size_t rr_store_relieved(const rr_store *store) {
    return store->capacity / 4 * 3;
}

static inline bool rr_store_fits(const rr_store *store, const rr_kept *kept) {
    return store->size + rr_kept_size(kept) <= store->capacity;
}

bool rr_store_init(rr_store *store, rr_pool *pool, size_t capacity);

/* `kept` must fit, and gives the sizes of the details. */
void rr_store_add(rr_store *store, const rr_kept *kept, const uint8_t *start_details,
                  const uint8_t *end_details);

void rr_store_compact(rr_store *store);

/* Into an empty store of the same capacity, from the first that ended at `since` or later. */
void rr_store_copy(rr_store *to, const rr_store *from, uint64_t since);

#endif
