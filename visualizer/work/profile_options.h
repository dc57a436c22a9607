/* What a range's profile adds up. */
#ifndef RR_WORK_PROFILE_OPTIONS_H
#define RR_WORK_PROFILE_OPTIONS_H

#include "trace/read/trace.h"

typedef enum { RR_OF_CALLS, RR_OF_SAMPLES, RR_OF_ALLOCATIONS, RR_PROFILE_SOURCES } rr_profile_source;

/* A zeroed one asks for the totals of all exact calls. */
typedef struct {
    rr_profile_source source;
    bool paths;
    bool running_only; /* without system calls, sleep and waits for locks or the GVL */
    bool one_thread;
    uint32_t thread;
} rr_profile_options;

static inline bool rr_profile_takes(const rr_profile_options *options, const rr_trace *trace,
                                    uint32_t track) {
    return !options->one_thread || trace->tracks.items[track].thread == options->thread;
}

#endif
