/* The time that samples stand for, summed by stack as they come and by method afterwards. Time and memory
 * follow the number of distinct stacks. */
#ifndef RR_ANALYSIS_SAMPLED_H
#define RR_ANALYSIS_SAMPLED_H

#include "analysis/frames.h"
#include "analysis/sample.h"

typedef struct {
    uint64_t samples;
    int64_t ns;
} rr_estimate;

typedef struct {
    rr_estimate running, suspended;
} rr_sampled_time;

typedef struct {
    rr_sampled_time self;  /* it was the innermost frame */
    rr_sampled_time total; /* it was on the stack, however often */
    uint32_t busiest;      /* from rr_sampled_methods: its frame with the most total time */
} rr_sampled_row;

/* A zeroed one is empty. */
typedef struct {
    rr_sampled_time all;
    RR_ARRAY(rr_sampled_time) stacks; /* by number; may be shorter than the trace's table */
} rr_sampled;

/* Running and suspended together. */
rr_estimate rr_sampled_whole(const rr_sampled_time *time);

void rr_sampled_time_add(rr_sampled_time *time, const rr_sample *sample);

/* Takes an instant of any kind. */
void rr_sampled_add(rr_sampled *sampled, const rr_trace *trace, const rr_span *instant);

/* `groups` gives each name a number below the count of names, or RR_NO_FRAME. The result has a row for each
 * such number, and the caller frees it. */
rr_sampled_row *rr_sampled_groups(const rr_sampled *sampled, const rr_trace *trace, const uint32_t *groups);

/* The same for `frames->methods`. */
rr_sampled_row *rr_sampled_methods(const rr_sampled *sampled, const rr_frames *frames);

void rr_sampled_free(rr_sampled *sampled);

#endif
