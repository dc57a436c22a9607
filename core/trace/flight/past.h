/* Begins a save with what a digest holds, so that the replay can go on from the digest's place. */
#ifndef RR_TRACE_FLIGHT_PAST_H
#define RR_TRACE_FLIGHT_PAST_H

#include "trace/flight/digest.h"
#include "trace/ingest/replay.h"

typedef struct {
    uint64_t start, end;    /* steady ticks. What began earlier is clipped, and what ends later stays open */
    uint32_t thread, fiber; /* whose spans from before the start are left out */
    rr_timescale scale;     /* of steady ticks */
} rr_period;

/* The replay has had the log and nothing else. */
void rr_past_replay(const rr_digest *digest, rr_period period, rr_replay *replay);

#endif
