/* A unit with its findings, and how units are known and named in a trace. */
#ifndef RR_WHY_UNIT_H
#define RR_WHY_UNIT_H

#include "trace/read/walker.h"
#include "why/finding.h"

/* It owns its texts, which are not escaped. */
typedef struct {
    const char *kind; /* "request", "job", "test", "capture" or "run" */
    char *name;       /* "GET /orders/7" */
    char *group;      /* "OrdersController#show" */
    char *sentence;
    uint32_t track; /* its fiber's */
    uint32_t pid, thread;
    uint32_t flags; /* RR_SPAN_OPEN, RR_SPAN_CUT or RR_SPAN_CLIPPED if the trace has only a part of it */
    int64_t start, end;
    int64_t cpu_ns;     /* as the system counted it, or 0 if unknown */
    int64_t wall_start; /* in ns since 1970 */

    rr_findings findings; /* largest first. They do not overlap, and add up to end - start */
    rr_findings lines;    /* for each of the user's lines, its largest finding with the time of them all */
    rr_warnings notes;    /* what could not be known, and which option would tell it */
} rr_why_unit;

static inline int64_t rr_why_duration(const rr_why_unit *unit) {
    return unit->end - unit->start;
}

/* The kind of unit that a span begins, or NULL. */
const char *rr_why_unit_kind(const rr_name *name, rr_bytes details);

/* A text among a span's `args`: the last, if there are several. */
rr_bytes rr_why_argument(rr_bytes details, const char *label);

/* Sets the name and the group. `action` is "Controller#action" if the trace showed one, or empty. */
void rr_why_unit_name(rr_why_unit *unit, const char *name, rr_bytes details, rr_bytes action);

/* Whether it mostly ran, and a third or more of that was really a wait for a processor. */
bool rr_why_unit_was_starved(const rr_why_unit *unit);

/* Sets the sentence, from the findings. */
void rr_why_unit_conclude(rr_why_unit *unit);

void rr_why_unit_free(rr_why_unit *unit);

#endif
