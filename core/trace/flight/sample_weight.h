/* The weight in a sample's details, which a save changes: a thinned sample takes that of others, and none may
 * reach back before the period. */
#ifndef RR_TRACE_FLIGHT_SAMPLE_WEIGHT_H
#define RR_TRACE_FLIGHT_SAMPLE_WEIGHT_H

#include "base/buffer.h"

typedef struct {
    uint64_t ns;
    bool suspended;
} rr_sample_weight;

/* It allocates nothing. */
rr_sample_weight rr_sample_weight_of(rr_bytes details);

/* The same details with another weight. They lie in `room`, until that is next used. */
rr_bytes rr_sample_with_weight(rr_bytes details, uint64_t ns, rr_buffer *room);

#endif
