/* Plays a traced process: writes into a region with the smallest rings, which a drain turns into a trace.
 *
 * Each letter is a name, whose id is its character code: a to z are Ruby calls, C is a C call, G a GC pause,
 * M a mark, N a counter, P a sample, S a system call and U a user's span. */
#ifndef RR_PRODUCER_H
#define RR_PRODUCER_H

#include "trace/flight/flight.h"
#include "trace/ingest/drain.h"
#include "traces.h"

typedef struct {
    rr_region region;
    rr_drain *drain; /* from the first producer_drain */
    rr_writer *writer;
    int fd;
    uint32_t thread, fiber;
    rr_recorder *recorder; /* or NULL */
    uint64_t ticks;        /* of the next records, or 0 for the clock's */
} producer;

producer *producer_new(void);

/* One that is a flight recorder, with rings of these many records. */
producer *producer_flying(uint64_t calls, uint64_t side);

rr_flight_moment producer_moment(const producer *producer);

/* Writes and frees a flight, and opens the trace. */
rr_trace *producer_write(rr_flight *flight);
rr_trace *producer_save(producer *producer, rr_flight_moment start);

uint64_t producer_ticks(void);

/* Into the call ring, whether there is room or not. */
void producer_record(producer *producer, rr_record_type type, uint32_t level, uint32_t name);
void producer_context(producer *producer, uint32_t thread, uint32_t fiber);

/* Into the side ring. A message that does not fit is counted as dropped. */
bool producer_send(producer *producer, const rr_message *message);

/* Words with spaces between them:
 *
 *   >a10 <a10   a call and a return at level 10     +a -a   a probe's enter and leave
 *   @2.3        thread 2 and fiber 3 from here on   [S ]S   a message's enter and leave
 *   *M          an instant                          =1      the thread's state
 *   ~3          fiber 3 is collected                !40     40 call records have been dropped so far
 *   >a10,2      a call above two silent frames      /       the drain takes a step */
void producer_play(producer *producer, const char *script);

uint64_t producer_drain(producer *producer);

/* Drains what is left, as after the process's end, frees the producer and opens the trace. */
rr_trace *producer_finish(producer *producer);

#endif
