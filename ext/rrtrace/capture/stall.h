/* Waiting for room in a ring, which the trace shows as a span. For Ruby threads that hold their GVL. */
#ifndef RR_CAPTURE_STALL_H
#define RR_CAPTURE_STALL_H

#include "wire/region.h"

/* Waits until `attempt` succeeds. False if the collector is stalled or gone. */
bool rr_stall_until(const rr_region *region, bool (*attempt)(const rr_region *region, void *context),
                    void *context);

#endif
