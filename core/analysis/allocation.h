/* One event about objects, as every reader takes it. */
#ifndef RR_ANALYSIS_ALLOCATION_H
#define RR_ANALYSIS_ALLOCATION_H

#include "trace/read/walker.h"

typedef struct {
    uint32_t stack;          /* 0 if it has none */
    uint64_t weight;         /* above 1, the next two are estimates */
    uint64_t objects, bytes; /* all that it stands for */
} rr_allocation;

/* Takes an instant of any kind. False unless it is of `kind`: RR_KIND_ALLOCATION, RR_KIND_GROWTH, which has
 * no objects, or RR_KIND_RETAINED. Its name is the class, at the innermost line of Ruby. */
bool rr_allocation_read(const rr_trace *trace, const rr_span *instant, rr_kind kind,
                        rr_allocation *allocation);

bool rr_has_allocations(const rr_trace *trace);

#endif
