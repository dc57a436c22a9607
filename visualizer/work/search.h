/* Finds every span and event whose name or path holds some text, also those too small to be in a far view. */
#ifndef RR_WORK_SEARCH_H
#define RR_WORK_SEARCH_H

#include "work/task.h"

/* Matches are ordered by these fields. */
typedef struct {
    int64_t start;
    uint32_t track, depth;
    uint32_t name;
} rr_match;

typedef struct {
    rr_task task;
    uint64_t count;
    RR_ARRAY(rr_match) sample; /* in time order: all of them, or as many as fit, spread evenly */

    char *text; /* private from here */
    bool *name_matches;
    uint64_t *in_chunk;
    int64_t spacing, latest;
} rr_search;

/* A pause is named "minor" or "major", and is shown and found with this before it. */
#define RR_GC_LABEL "GC "

/* Case is ignored unless the text has a capital. */
bool rr_search_matches(const char *text, const rr_name *name);

rr_search *rr_search_start(const rr_trace *trace, const char *text, rr_wake wake);

/* Moves `match` to the next one or the one before, going round at the ends, and gives its number from 1.
 * Returns 0 if there are none. The search must be done. */
uint64_t rr_search_step(rr_search *search, rr_match *match, bool forward);

#endif
