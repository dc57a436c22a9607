/* Why a method's slowest call took longer than its median one.
 *
 *   rr_explanation explanation;
 *   if (rr_explain(&explanation, reading, "Order#total", &error)) rr_explanation_text(&explanation, &out);
 *   rr_explanation_free(&explanation);
 */
#ifndef RR_ANALYSIS_EXPLAIN_H
#define RR_ANALYSIS_EXPLAIN_H

#include "analysis/causes.h"
#include "analysis/caveats.h"
#include "analysis/sampled_method.h"
#include "trace/read/reading.h"

typedef struct {
    const rr_trace *trace;
    const rr_name *method;
    uint64_t calls;          /* if 0, only `sampled` says anything of it */
    uint64_t outermost;      /* the calls that were not inside another; only these are compared */
    rr_call slowest, median; /* the same call if there is only one */
    bool chosen;             /* `slowest` is the call that was asked about, however long it took */
    bool compared;           /* the causes are those of its time beyond the median's */
    rr_causes causes;
    rr_sampled_method sampled;
    rr_frames frames;
    rr_caveats caveats;
} rr_explanation;

/* `method` is the name of a method or of a user's span; its class may be left out if only one has it. False
 * if the trace has neither a call nor a sample of it, with near names in the error. Walks the trace up to
 * three times with rr_reading_walk. */
bool rr_explain(rr_explanation *explanation, rr_reading *reading, const char *method, rr_error *error);

/* The same for the call of `name` that is open on a track at a time, or the outermost if it calls itself. */
bool rr_explain_call(rr_explanation *explanation, rr_reading *reading, uint32_t name, uint32_t track,
                     int64_t time, rr_error *error);

/* Both append, and need the trace still open. The text is a few unwrapped lines, safe for a terminal. */
void rr_explanation_text(const rr_explanation *explanation, rr_buffer *out);
void rr_explanation_json(const rr_explanation *explanation, rr_buffer *out);

/* Also after a failure. */
void rr_explanation_free(rr_explanation *explanation);

#endif
