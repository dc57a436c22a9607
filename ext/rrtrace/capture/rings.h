/* The life of this process's region: made at start, replaced in a forked child, and let go at stop. */
#ifndef RR_CAPTURE_RINGS_H
#define RR_CAPTURE_RINGS_H

#include "base/error.h"
#include "state.h"
#include "trace/flight/recorder.h"

typedef struct {
    rr_region_sizes sizes;
    const char *address;  /* the collector's, or NULL for the flight recorder */
    const char *output;   /* the file in which to count the loss if the collector dies, or NULL */
    rr_bytes details;     /* of the process */
    void (*forked)(void); /* called once a forked child has a region of its own */
} rr_rings_plan;

bool rr_rings_open(const rr_rings_plan *plan, rr_error *error);

/* Waits (vm/waits.h) for the collector to finish, and says on stderr what was lost. */
void rr_rings_close(void);

/* With the GVL. Gives a forked child its own region first. NULL when not recording. */
const rr_region *rr_rings_current(void);

/* The same, but also after the recording has ended early. */
const rr_region *rr_rings_held(void);

/* For any thread at any time: keeps the region from going until it is released. NULL needs no release. */
const rr_region *rr_rings_acquire(void);
void rr_rings_release(void);

/* The flight recorder, or NULL for rings that a collector empties. It lasts as long as their region. */
extern RR_HIDDEN _Atomic(rr_recorder *) rr_rings_recorder;

/* The present, as where a save for `who` would start or any save would end. */
static inline rr_flight_moment rr_rings_moment(const rr_region *region, rr_context who) {
    const rr_region_header *header = region->header;
    return (rr_flight_moment){header->call_head, header->side_head, rr_clock_ticks(header->clock), who.thread,
                              who.fiber};
}

/* For a full ring: sleeps a moment and returns true if it is worth looking again. `*since` starts at 0. */
bool rr_rings_wait(const rr_region *region, int64_t *since);

/* Lets a collector follow the flight recorder from now on, and ends that. The recorder never waits for it.
 */
bool rr_rings_share(const char *address, rr_error *error);
void rr_rings_unshare(void);

#endif
