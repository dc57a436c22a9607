/* One sample, as every reader takes it. */
#ifndef RR_ANALYSIS_SAMPLE_H
#define RR_ANALYSIS_SAMPLE_H

#include "trace/read/walker.h"

typedef struct {
    uint32_t stack;     /* rr_trace_stack knows it */
    int64_t start, end; /* its weight, laid just before it, without what lies before its process began */
    bool suspended;     /* its thread was blocked for most of that time */
} rr_sample;

/* Takes an instant of any kind. False unless it is a sample with a stack and a weight. */
bool rr_sample_read(const rr_trace *trace, const rr_span *instant, rr_sample *sample);

bool rr_has_samples(const rr_trace *trace);

#endif
