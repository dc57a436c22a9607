/* Why each unit of a trace took its time. A unit is a request, job, test or `capture` block, and a trace with
 * none has one for the whole run.
 *
 *   rr_why why = rr_why_collect(&reading, &(rr_why_options){0});
 *   if (why.units.count) puts(why.units.items[0].sentence);
 *   rr_why_free(&why);
 *
 * Without `sources` it needs nothing but the trace. It prints nothing, and may run on any thread. */
#ifndef RR_WHY_WHY_H
#define RR_WHY_WHY_H

#include "trace/read/reading.h"
#include "why/line_texts.h"
#include "why/unit.h"

typedef struct {
    const char *own;        /* a glob for the user's own code, or NULL for what the trace says */
    bool all;               /* of a save, also the units that merely ran beside the one that it was for */
    bool periods;           /* give each finding its periods */
    bool lines;             /* give each unit its lines */
    rr_line_texts *sources; /* to give findings the text of their lines from, or NULL */
} rr_why_options;

/* It holds nothing of the trace, which may be closed. */
typedef struct {
    RR_ARRAY(rr_why_unit) units; /* slowest first; none only if the trace has no thread */
} rr_why;

/* Walks the trace with rr_reading_walk: once, or twice if it has spans but no unit. */
rr_why rr_why_collect(rr_reading *reading, const rr_why_options *options);

void rr_why_free(rr_why *why);

#endif
