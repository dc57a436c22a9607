/* One cause of a unit's time, and the words for it. */
#ifndef RR_WHY_FINDING_H
#define RR_WHY_FINDING_H

#include "base/buffer.h"
#include "base/memory.h"

/* Each has its own wording. Programs get the coarser rr_reason_kind. */
typedef enum {
    RR_REASON_REPEATED_QUERY,
    RR_REASON_SLOW_QUERY,
    RR_REASON_QUERIES,  /* neither slow nor repeated */
    RR_REASON_DATABASE, /* outside any query's span */
    RR_REASON_HTTP,
    RR_REASON_POOL,
    RR_REASON_LOCK,
    RR_REASON_THREAD, /* a queue, a condition or a join */
    RR_REASON_GVL,
    RR_REASON_GVL_INFERRED,
    RR_REASON_GC,
    RR_REASON_GC_ALLOCATED, /* its line is known from `allocation` events */
    RR_REASON_SLEEP,
    RR_REASON_IO,
    RR_REASON_SUBPROCESS,
    RR_REASON_LOAD,
    RR_REASON_INITIALIZER,
    RR_REASON_CPU,
    RR_REASON_NATIVE, /* a C method that gave up the GVL and made no system call */
    RR_REASON_UNSEEN,
    RR_REASON_AWAY,
    RR_REASON_TRACER,
    RR_REASONS
} rr_reason;

/* "repeated_query", "cpu" and so on. */
const char *rr_reason_kind(rr_reason reason);

typedef struct {
    int64_t start, end;
} rr_why_period;

typedef RR_ARRAY(rr_why_period) rr_why_periods;

/* A finding keeps no more periods than this. */
enum { RR_WHY_MOST_PERIODS = 1 << 14 };

/* Joins the period to the last one if they touch. */
void rr_why_periods_add(rr_why_periods *periods, rr_why_period period);
void rr_why_periods_add_all(rr_why_periods *periods, const rr_why_periods *more);

/* It owns its texts, which are never NULL and not escaped. */
typedef struct {
    rr_reason reason;
    int64_t ns;
    uint64_t count; /* of queries, requests, waits, pauses or files */
    bool rest;      /* it is the sum of all that were too small to list */

    char *subject; /* the SQL, host, file or method */
    char *aside;   /* such as "held by thread 3" */

    /* In the user's own code. For the GVL it is the holder's line, and for GC the one that brought it on. */
    char *path;
    char *place; /* "app/models/order.rb:12" */
    char *method;
    char *source; /* the line's text, if it was asked for and is known */
    uint32_t line;
    bool defined; /* the line is only that of the method's definition */
    bool spread;  /* the time is the whole method's, and the line is its busiest */

    rr_why_periods periods; /* when, on the unit's own thread, in order; only if they were asked for */
} rr_finding;

typedef RR_ARRAY(rr_finding) rr_findings;

enum { RR_WHY_SENTENCE_WIDTH = 120 };

/* Appends what follows its time in a sentence: "in 154 repeats of SELECT ..., from app/a.rb:4". The subject
 * is cut in the middle to about `width` bytes. */
void rr_finding_phrase(rr_buffer *out, const rr_finding *finding, size_t width);

/* The same without the place. */
void rr_finding_action(rr_buffer *out, const rr_finding *finding, size_t width);

/* Appends the subject and the aside, or if it has neither, the action. */
void rr_finding_detail(rr_buffer *out, const rr_finding *finding);

/* A copy without the periods. */
rr_finding rr_finding_copy(const rr_finding *finding);
void rr_finding_free(rr_finding *finding);

/* Largest first. */
int rr_finding_order(const rr_finding *a, const rr_finding *b);
void rr_findings_sort(rr_findings *findings);
void rr_findings_free(rr_findings *findings);

/* Sums up those that are below `least_ns`, and those past the first `most`, into one for each reason. */
void rr_findings_fold(rr_findings *findings, int64_t least_ns, size_t most);

/* Whether it is a cause that the sentence of a unit of this length names. */
bool rr_finding_stands_out(const rr_finding *finding, int64_t duration_ns);

/* Appends what a sentence says of them, from the colon on and with no full stop. */
void rr_findings_conclude(rr_buffer *out, const rr_findings *findings, int64_t duration_ns);

#endif
