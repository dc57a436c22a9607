/* All that a save needs of the records before one place in the rings: what was open there, and the long spans
 * and samples that had ended. It takes records as a replay does, but writes nothing, translates nothing and
 * never calls malloc, so any writer can run it, even in a signal handler. It trusts nothing that it reads. */
#ifndef RR_TRACE_FLIGHT_DIGEST_H
#define RR_TRACE_FLIGHT_DIGEST_H

#include "trace/flight/living.h"
#include "trace/flight/long_spans.h"
#include "trace/flight/old_samples.h"
#include "trace/flight/steady.h"
#include "wire/side_ring.h"

/* How many records of each ring come before it. */
typedef struct {
    uint64_t calls, side;
} rr_place;

typedef struct {
    rr_pool pool;
    rr_place place;
    uint32_t thread, fiber; /* whose records the call ring holds at `place`; thread 0 if unknown */
    rr_steady time;
    uint64_t present; /* in steady ticks, for the batch at hand */
    rr_clock clock;
    bool keeps; /* long spans and samples */

    /* Records were overwritten before they were taken, or left unfinished, or there was no memory. */
    uint64_t overruns, damaged_until;

    uint64_t log;
    uint8_t *kinds; /* by the names' ids */
    size_t kind_count, kinds_capacity;

    rr_living living;
    rr_long_spans spans;
    rr_old_samples samples;
    uint8_t details[RR_MAX_DETAILS + 15];
} rr_digest;

/* At the start of the rings. NULL if there is no memory. */
rr_digest *rr_digest_new(const rr_region *region);

/* A copy with the long spans and samples from `since` on, in steady ticks, or with UINT64_MAX one that keeps
 * none. NULL if there is no memory. */
rr_digest *rr_digest_copy(const rr_digest *from, uint64_t since);

/* Takes records in order until both rings have been read as far as `goal`, and then returns true. It stops
 * after about `most`. `now` is the counter's reading, by which the spans' ages go. */
bool rr_digest_until(rr_digest *digest, const rr_region *region, rr_place goal, uint64_t most, uint64_t now);

static inline rr_kind rr_digest_kind(const rr_digest *digest, uint32_t name) {
    return name < digest->kind_count ? digest->kinds[name] : RR_KIND_CALL;
}

/* Whether a message tells of a thread that had exited, as the VM and native threads go on doing. */
bool rr_digest_is_posthumous(const rr_digest *digest, const rr_message *message);

/* It may be NULL. */
void rr_digest_free(rr_digest *digest);

#endif
