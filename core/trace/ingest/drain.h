/* Takes records out of one region, merges its two rings into one order and feeds them to a replay. */
#ifndef RR_TRACE_INGEST_DRAIN_H
#define RR_TRACE_INGEST_DRAIN_H

#include "trace/ingest/replay.h"

typedef struct {
    rr_region region;
    rr_replay replay;
    rr_clock clock;
    int64_t origin;               /* CLOCK_MONOTONIC at the trace's time 0 */
    rr_clock_anchor older, newer; /* the rate of the ticks is measured from `older` */
    rr_clock_anchor last;         /* of the last step */
    rr_timescale scale;
    struct {
        bool pending;       /* records from before it may be left */
        int64_t time;       /* of the last step before it */
        rr_timescale scale; /* for those records */
    } suspension;
    rr_record *copied;         /* room for a batch of calls, if the rings overwrite */
    uint64_t calls, side, log; /* how far each has been read */
    uint64_t side_dropped;     /* as far as gaps have shown */
    int64_t stuck_since;       /* on an unfinished message, or 0 */
    rr_buffer entries;
    uint8_t details[RR_MAX_DETAILS + 15];
} rr_drain;

/* Starts at the region's tails. NULL if the file has no room for another process. */
rr_drain *rr_drain_new(const rr_region *region, rr_writer *writer, int64_t origin);

/* Takes what there is now, and returns how many records that was. `last` says that the writers are gone, so
 * that what they left unfinished is not waited for. */
uint64_t rr_drain_step(rr_drain *drain, bool last);

/* Ends the process in the file, at the time of the last step, and frees the drain. */
void rr_drain_end(rr_drain *drain);

/* The parts of a step, for the benchmark that times the drain alone. */
void rr_drain_set_clock(rr_drain *drain, rr_clock_anchor now);
void rr_drain_log(rr_drain *drain);
bool rr_drain_calls(rr_drain *drain, uint64_t end);

#endif
