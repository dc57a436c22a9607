/* The requests in a trace: users' spans whose args have a method and a path, as the Rack middleware makes. A
 * request gets its args when it ends, and what ran inside it needs them earlier, so they are found first. */
#ifndef RR_EXPORT_REQUESTS_H
#define RR_EXPORT_REQUESTS_H

#include "export/job.h"
#include "trace/read/reading.h"

/* A zeroed one is empty. All of it is private. */
typedef struct {
    const rr_trace *trace;
    rr_interner places, args;
    RR_ARRAY(uint32_t) args_of_place;
} rr_requests;

void rr_requests_find(rr_requests *requests, rr_reading *reading);

/* Empty unless the slice is a request. */
rr_bytes rr_requests_args(const rr_requests *requests, const rr_slice *slice);

void rr_requests_free(rr_requests *requests);

#endif
