/* One command's or task's use of a whole trace. A chunk's damage shows only when it is walked, and walking
 * leaves the trace as it is, so what the walks find is kept here. */
#ifndef RR_TRACE_READ_READING_H
#define RR_TRACE_READ_READING_H

#include "base/map.h"
#include "trace/read/walker.h"

typedef struct {
    const rr_trace *trace;
    uint64_t records, dropped; /* the trace's, with those of damaged chunks counted as dropped */
    rr_warnings warnings;      /* the trace's, the walks', and any that the caller adds */

    /* If set, it is called after each chunk, and false ends the walk. It lets a caller follow and cancel an
     * analysis that makes its own walks. */
    bool (*after_chunk)(void *context);
    void *context;

    rr_map damaged_chunks; /* private */
} rr_reading;

rr_reading rr_reading_begin(const rr_trace *trace);

/* Walks the whole trace, and then its closing gap if it has one. A damaged chunk is shown as a gap. */
void rr_reading_walk(rr_reading *reading, const rr_visitor *visitor, void *context);

/* The trace stays open. */
void rr_reading_end(rr_reading *reading);

#endif
