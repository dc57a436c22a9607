/* The samples that outlive the flight recorder's rings. When the store fills, light samples of one fiber that
 * lie close together, for their age, are joined. The result has their whole weight, the time of the last, and
 * a stack that is drawn by weight, so each stack can expect the time that it had. Heavy samples stay. */
#ifndef RR_TRACE_FLIGHT_OLD_SAMPLES_H
#define RR_TRACE_FLIGHT_OLD_SAMPLES_H

#include "trace/flight/store.h"

typedef struct {
    rr_store store;
    float share; /* of their age, within which samples are joined */
    uint64_t random;
    uint64_t left_out_until; /* the last that had to go with none to take its weight */
    struct rr_sample_group {
        rr_kept *chosen;
        uint64_t began;
    } groups[256]; /* room for joining, since a signal's stack is small */
} rr_old_samples;

/* `present` is in steady ticks, and `rate` is rr_clock_rate's. */
void rr_old_samples_add(rr_old_samples *samples, const rr_kept *kept, const uint8_t *details,
                        uint64_t present, uint64_t rate);

/* `to` has an empty store. */
void rr_old_samples_copy(rr_old_samples *to, const rr_old_samples *from, uint64_t since);

#endif
