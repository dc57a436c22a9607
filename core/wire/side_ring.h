/* The side ring holds messages, which any number of threads write at once, without a lock.
 *
 * A message is a run of records. The first has the time, the type, the name, the size of the details and the
 * number of the ring's lap, and is stored last: a collector that finds another lap there knows that the
 * writer has not finished. The second says whose it is, and the rest hold the details.
 *
 * These carry the lap too. In a ring that overwrites, a writer may be held up for a whole lap and then store
 * over a newer message, which must be counted as lost and not be read. */
#ifndef RR_WIRE_SIDE_RING_H
#define RR_WIRE_SIDE_RING_H

#include "wire/limits.h"
#include "wire/region.h"

typedef struct {
    uint64_t ticks;
    /* How many call records came before it. Merging by this, not by time, keeps each thread's order exact on
     * a coarse clock. */
    uint64_t after;
    rr_record_type type;
    uint32_t name, thread;
    uint32_t fiber;   /* 0 for whichever the thread last ran */
    rr_bytes details; /* at most RR_MAX_DETAILS */
} rr_message;

static inline uint64_t rr_message_records(size_t details_size) {
    return 2 + (details_size + 14) / 15;
}

/* Fills in `after` itself. False if the collector has left no room. */
bool rr_side_put(const rr_region *shared, const rr_message *message);

/* Reads the message at `position`, with its details in `room`. Returns how many records it takes, or 0 if no
 * finished and intact message starts there. */
uint64_t rr_side_get(const rr_region *shared, uint64_t position, rr_message *message,
                     uint8_t room[RR_MAX_DETAILS + 15]);

/* The oldest record that no writer can have begun to overwrite. Messages from there on that were read before
 * this call were read whole. */
uint64_t rr_side_oldest(const rr_region *region);

/* Copies records to the same places in a ring of the same size, while writers go on. */
void rr_side_copy(const rr_region *to, const rr_region *from, uint64_t begin, uint64_t end);

#endif
