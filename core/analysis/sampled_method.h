/* What samples say of a method that has no exact calls: all of its time together, since they cannot tell one
 * call from the next. */
#ifndef RR_ANALYSIS_SAMPLED_METHOD_H
#define RR_ANALYSIS_SAMPLED_METHOD_H

#include "analysis/caveats.h"
#include "analysis/hotspots.h"
#include "analysis/sampled.h"
#include "trace/read/reading.h"

typedef struct {
    rr_sampled_row time;
    rr_hotspots inside;  /* by its own lines, and by the application's below it */
    rr_hotspots callers; /* the application's lines that led to it */
} rr_sampled_method;

/* Walks the trace, and adds its gaps to `caveats`. False if no sample has a frame with this text. */
bool rr_sampled_method_collect(rr_sampled_method *method, rr_reading *reading, const rr_frames *frames,
                               const char *text, rr_caveats *caveats);

void rr_sampled_method_free(rr_sampled_method *method);

#endif
