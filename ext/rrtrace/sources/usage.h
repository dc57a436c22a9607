/* What each thread has used, from figures that the VM and the system keep anyway. */
#ifndef RR_SOURCES_USAGE_H
#define RR_SOURCES_USAGE_H

#include "wire/details.h"

/* From the hook on threads' states. On Ruby 3.1, from wherever a thread is seen to be running. */
void rr_usage_see_running(uint32_t thread);

/* Ractors allocate side by side, so from now on nobody's share is known. */
void rr_usage_see_ractor(void);

typedef struct {
    int64_t cpu_ns;
    uint64_t allocations;
    uint64_t tenancy; /* changes when another Ruby thread uses the native one */
} rr_usage;

/* These two are about the running thread, and need the main Ractor's GVL. The second adds "cpu_ns" and
 * "allocations", each if it can be known. */
rr_usage rr_usage_now(void);
void rr_usage_add_since(rr_details *details, const rr_usage *before);

#endif
