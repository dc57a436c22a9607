/* What a reader must know before trusting a trace's figures: its notes, its gaps, and the calls that it holds
 * only a part of. */
#ifndef RR_ANALYSIS_CAVEATS_H
#define RR_ANALYSIS_CAVEATS_H

#include "base/json.h"
#include "base/map.h"
#include "trace/read/walker.h"

typedef struct {
    uint32_t name; /* why */
    uint64_t count, dropped;
} rr_gaps;

/* A zeroed one is empty. */
typedef struct {
    RR_ARRAY(rr_gaps) gaps;
    uint64_t open, cut, clipped; /* calls and users' spans */
    bool calls_ignored;          /* the figures do not come from calls, so notes on probes are left out */
    rr_map gaps_by_name;         /* private */
} rr_caveats;

/* Takes an instant of any kind. */
void rr_caveats_instant(rr_caveats *caveats, const rr_trace *trace, const rr_span *instant);

/* Takes a span that has ended. Only those with flags matter. */
void rr_caveats_span(rr_caveats *caveats, const rr_trace *trace, const rr_span *span);

/* A line for each caveat, starting with `prefix` and safe for a terminal. */
void rr_caveats_text(const rr_caveats *caveats, const rr_trace *trace, const char *prefix, rr_buffer *out);

/* The members "notes", "gaps" and "partial". */
void rr_caveats_json(const rr_caveats *caveats, const rr_trace *trace, rr_json *json);

void rr_caveats_free(rr_caveats *caveats);

#endif
