/* What a line of `dump` says of where it comes from, when several files are dumped together: its file, its
 * server and its request. With these, each line can be a row of one table. */
#ifndef RR_CLI_DUMP_ORIGIN_H
#define RR_CLI_DUMP_ORIGIN_H

#include "base/json.h"
#include "base/map.h"
#include "trace/read/reading.h"

/* All of it is private. Members are kept as written JSON. */
typedef struct {
    const rr_trace *trace;
    RR_ARRAY(rr_buffer) processes;
    RR_ARRAY(rr_buffer) units; /* the first is for lines outside any */
    RR_ARRAY(int64_t) ends;    /* by unit */
    uint32_t *latest;          /* by track: the last unit that began on it */
    rr_interner beginnings;    /* a track and a time, numbered as the units are from 1 */
} rr_dump_origins;

/* Walks the trace. */
void rr_dump_origins_find(rr_dump_origins *origins, rr_reading *reading);

/* Call it for each span, whose `user` it takes. */
void rr_dump_origins_enter(rr_dump_origins *origins, rr_span *span);

/* `unit` is the `user` of a span, or of the span around an instant, or else 0. */
void rr_dump_origins_write(const rr_dump_origins *origins, uint32_t process, uint64_t unit, rr_json *json);

void rr_dump_origins_free(rr_dump_origins *origins);

#endif
