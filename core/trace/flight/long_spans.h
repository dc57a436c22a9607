/* The long spans that outlive the flight recorder's rings. A span stays while its length is at least a
 * certain share of its age, so a request of any length keeps its large parts, and a span never outlives its
 * parent. The share rises when the store fills, and sinks slowly in between. */
#ifndef RR_TRACE_FLIGHT_LONG_SPANS_H
#define RR_TRACE_FLIGHT_LONG_SPANS_H

#include "trace/flight/store.h"

enum { RR_SIZE_CLASSES = 1024 }; /* of floats, four for each doubling */

typedef struct {
    rr_store store;
    float share;
    uint64_t laps, present;
    uint64_t shortest;                        /* that is taken in now; never 0 */
    uint64_t left_out_until[RR_SIZE_CLASSES]; /* by length: the last end of one that is not kept */
    uint32_t bytes[RR_SIZE_CLASSES];          /* room for counting, since a signal's stack is small */
} rr_long_spans;

/* Before a batch of records. They are from about `time`, when it is really `present`, and the rings have gone
 * round `laps` times. */
void rr_long_spans_begin(rr_long_spans *spans, uint64_t time, uint64_t present, uint64_t laps);

/* After the batch, whose last record was at `time`. */
void rr_long_spans_end(rr_long_spans *spans, uint64_t time);

/* For one that is no shorter than `shortest`. */
void rr_long_spans_add(rr_long_spans *spans, const rr_kept *kept, const uint8_t *start_details,
                       const uint8_t *end_details);

/* A length from which on all are kept that ended at `since` or later. */
uint64_t rr_long_spans_complete_from(const rr_long_spans *spans, uint64_t since);

/* `to` has an empty store. */
void rr_long_spans_copy(rr_long_spans *to, const rr_long_spans *from, uint64_t since);

#endif
