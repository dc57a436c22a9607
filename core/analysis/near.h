/* Finds what the user may have meant by a name that a trace does not hold. */
#ifndef RR_ANALYSIS_NEAR_H
#define RR_ANALYSIS_NEAR_H

#include "trace/read/trace.h"

/* Picks kinds of event, as rr_kind_is_work does. */
typedef bool rr_kind_filter(rr_kind kind);

enum { RR_NEAR_MOST = 3 };

/* The best few of the names offered so far, best first. Start with {.wanted = ...}. */
typedef struct {
    const char *wanted;
    size_t count;
    const char *names[RR_NEAR_MOST]; /* borrowed */
    size_t distances[RR_NEAR_MOST];
} rr_near;

/* Keeps `name` if it is `wanted` with a few slips, in another class, or with more around it. */
void rr_near_offer(rr_near *near, const char *name);

/* Offers each of the trace's names whose kind it `accepts`. */
void rr_near_offer_trace(rr_near *near, const rr_trace *trace, rr_kind_filter *accepts);

/* Appends "; did you mean A, B or C?", or nothing if no name is near. Not escaped. */
void rr_near_suggest(const rr_near *near, rr_buffer *out);

/* Whether `wanted` is `name` without some or all of its modules and class: "total" or "Order#total" for
 * "Shop::Order#total". */
bool rr_near_abbreviates(const char *wanted, const char *name);

#endif
