/* Finds every span and event whose name or path holds some text, also those too small to be in a far view. */
#ifndef RR_WORK_SEARCH_H
#define RR_WORK_SEARCH_H

#include "timeline/sample_bars.h"
#include "work/task.h"

/* Matches are ordered by these fields. A sample matches by its outermost frame that is drawn and matches, and
 * then has the track of a tile's part. */
typedef struct {
    int64_t start;
    uint32_t track, depth;
    uint32_t name;
    int64_t ns; /* in the search's sample: how long a span took, or 0 if that is not known */
} rr_match;

typedef struct {
    rr_task task;
    uint64_t count;
    RR_ARRAY(rr_match) sample; /* in time order: all of them, or as many as fit, spread evenly */

    char *text; /* private from here */
    bool *name_matches;
    bool *stack_matches; /* by its number */
    rr_sample_frames frames;
    uint64_t *in_chunk;
    int64_t spacing, latest;
} rr_search;

/* What a name is shown and found with, such as the "GC " of "GC minor". An instant has its icon instead. */
static inline const char *rr_shown_prefix(rr_kind kind) {
    const rr_kind_info *info = &rr_kinds[kind];
    return info->shape == RR_SHAPE_SPAN && info->export_prefix ? info->export_prefix : "";
}

/* Case is ignored unless the text has a capital. */
bool rr_search_matches(const char *text, const rr_name *name);

rr_search *rr_search_start(const rr_trace *trace, const char *text, rr_wake wake);

/* Moves `match` to the next one or the one before, going round at the ends, and gives its number from 1.
 * Returns 0 if there are none. The search must be done. */
uint64_t rr_search_step(rr_search *search, rr_match *match, bool forward);

/* A match's number from 1. The search must be done. */
uint64_t rr_search_number(rr_search *search, rr_match match);

#endif
