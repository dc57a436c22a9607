/* The one place where records become nested spans. It takes one process's records in order, pairs calls with
 * returns on a stack for each fiber, and writes a stream in which everything nests. It trusts nothing that it
 * is given: the process may be corrupt. */
#ifndef RR_TRACE_INGEST_REPLAY_H
#define RR_TRACE_INGEST_REPLAY_H

#include "trace/ingest/symbols.h"
#include "trace/ingest/thread_table.h"
#include "wire/side_ring.h"

/* Converts ticks to the trace's time, counting back from a moment that is later than all of them. */
typedef struct {
    uint64_t ticks;
    int64_t time;
    uint64_t ns_per_tick; /* times 2^32 */
} rr_timescale;

RR_INLINE int64_t rr_timescale_time(rr_timescale scale, uint64_t ticks) {
    int64_t age = (int64_t)(scale.ticks - ticks);
    uint64_t ago = rr_clock_ns_of((uint64_t)RR_MAX(age, 0), scale.ns_per_tick);
    return scale.time - (int64_t)RR_MIN(ago, (uint64_t)scale.time);
}

typedef struct {
    rr_stream stream;
    rr_symbols symbols;
    rr_thread_table thread_table;
    uint32_t thread, fiber; /* whose records the call ring is holding; thread 0 if unknown */
    uint64_t calls_dropped; /* as far as gaps have shown */
    bool too_deep;
} rr_replay;

/* The replay must not move afterwards. `process` is from rr_writer_process. */
void rr_replay_init(rr_replay *replay, rr_writer *writer, uint32_t process, int64_t time);

/* Entries of the region's log. A name must come before the records that use it. */
void rr_replay_log(rr_replay *replay, rr_bytes entries);

void rr_replay_calls(rr_replay *replay, const rr_record *records, size_t count, rr_timescale scale);
void rr_replay_message(rr_replay *replay, const rr_message *message, int64_t time);

/* Shows that `dropped` records were lost. */
void rr_replay_gap(rr_replay *replay, int64_t time, const char *why, uint64_t dropped);

/* Shows a gap if `total` is more call records than have been said to be dropped. Nobody knows which calls
 * returned meanwhile, so all open ones are cut where the records end. */
void rr_replay_calls_dropped(rr_replay *replay, uint64_t total);

/* Ends the process in the file and frees the replay. */
void rr_replay_end(rr_replay *replay, int64_t time);

#endif
