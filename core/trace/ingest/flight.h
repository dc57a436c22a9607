/* Saves a flight recorder's rings from inside the traced process, in two steps: a quick copy, which needs the
 * call ring's writer to stand still, and the slow encoding, which needs nothing. */
#ifndef RR_TRACE_INGEST_FLIGHT_H
#define RR_TRACE_INGEST_FLIGHT_H

#include "base/error.h"
#include "wire/region.h"

/* Where the trace starts. All zero for the start of the recording. */
typedef struct {
    uint64_t calls, side, ticks;
    uint32_t thread, fiber; /* whose spans from before that are left out; other fibers' are shown, clipped */
} rr_flight_start;

typedef struct rr_flight rr_flight;

/* NULL if there is no memory for the copy. */
rr_flight *rr_flight_copy(const rr_region *region, rr_flight_start start, rr_error *error);

/* Copies older calls too, from which to learn what was open at the start. The writer need not stand still. */
void rr_flight_look_back(rr_flight *flight, const rr_region *region);

/* Writes a whole trace file. Returns 0 or an errno. */
int rr_flight_write(rr_flight *flight, int fd);

void rr_flight_free(rr_flight *flight);

#endif
