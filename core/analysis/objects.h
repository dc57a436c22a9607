/* What a trace says about objects: those that were made, and those that were alive at each census. */
#ifndef RR_ANALYSIS_OBJECTS_H
#define RR_ANALYSIS_OBJECTS_H

#include "analysis/caveats.h"
#include "trace/read/reading.h"

/* The objects of one class that one stack made in one process.
 *
 * An idle program's clock runs on, so a moment is given as a count: how many of the process's allocations had
 * been recorded by then. */
typedef struct {
    uint32_t name, stack, process;
    uint64_t objects, bytes;
    uint64_t oldest, newest; /* when the first and the last of them were made */
    uint64_t recorded;       /* how many of them; the rest are estimated */
} rr_object_site;

/* With fewer recorded objects than this, an estimate is a guess, and shows no trend. */
enum { RR_ENOUGH_RECORDED = 10 };

typedef RR_ARRAY(rr_object_site) rr_object_sites;

typedef struct {
    bool after_major_gc; /* otherwise it lacks the newest objects, and may hold old garbage */
    int64_t time;
    uint64_t moment, sites_due;
    rr_object_sites sites;
} rr_object_census;

typedef struct {
    RR_ARRAY(rr_object_census) censuses; /* whole ones, in order */
    uint64_t allocations_seen;
    bool lacks_start; /* the trace begins after its first allocations, and the moments of `made` are off */
} rr_object_history;

typedef struct {
    const rr_trace *trace;
    rr_object_sites made; /* `bytes` includes what they grew by */
    rr_object_history *processes;
    uint64_t weight; /* the highest */
    rr_caveats caveats;

    /* The rest is private. */
    int64_t from, to;
    rr_map *places;
} rr_objects;

/* Takes what was made from `from` to `to`, and the censuses up to `to`. */
rr_objects rr_objects_read(rr_reading *reading, int64_t from, int64_t to);
void rr_objects_free(rr_objects *objects);

/* NULL if it has none. */
static inline const rr_object_census *rr_last_census(const rr_objects *objects, size_t process) {
    const rr_object_history *history = &objects->processes[process];
    return history->censuses.count ? &history->censuses.items[history->censuses.count - 1] : NULL;
}

#endif
