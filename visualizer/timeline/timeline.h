/* A trace at every zoom, in bounded memory. Each process has a tree of tiles: a leaf for each chunk, and a
 * coarser tile for every eight neighbours. A view takes the coarsest tiles that are as sharp as its pixels,
 * so its cost follows the pixels and not the spans. Any tile can be dropped and built again from the file.
 *
 * All functions belong to one thread. Tiles stay valid until the next rr_timeline_update, _reach, _fold or
 * _forget. */
#ifndef RR_TIMELINE_TIMELINE_H
#define RR_TIMELINE_TIMELINE_H

#include "timeline/thread.h"
#include "timeline/tile.h"

/* docs/limits.md states these. */
enum { RR_TIERS_BUDGET = 128 << 20, RR_CLOSE_UP_BUDGET = 128 << 20 };

typedef struct rr_tile_tree rr_tile_tree;

/* A stretch of a process's time whose chunks are damaged or missing. */
typedef struct {
    uint32_t process;
    int64_t from, to;
} rr_hole;

typedef struct {
    rr_trace *trace;
    unsigned fold;           /* RR_FOLD_* */
    RR_ARRAY(uint32_t) rows; /* by track: how many it is known to use */
    uint64_t shape;          /* changes when `rows` does */
    uint64_t taken;          /* chunks so far, counting forgotten ones */
    int64_t begin, end;      /* of what has been taken and not forgotten */
    bool blurred;            /* a cover since the last update is waiting for sharper tiles */
    rr_error problem;        /* with the last chunk that could not be read; empty if none */
    RR_ARRAY(rr_hole) holes; /* those found so far */
    size_t tiers_budget, close_up_budget;
    size_t tiers_bytes, close_up_bytes;

    /* The rest is private. */
    RR_ARRAY(rr_tile_tree) trees;
    struct rr_builder *builder;
    struct rr_loader *loader;
    struct rr_orders *orders;
    uint64_t frame;
    size_t close_up_in_use;
    int merges_left;
} rr_timeline;

/* The trace stays the caller's. */
rr_timeline *rr_timeline_new(rr_trace *trace, rr_wake wake);
void rr_timeline_free(rr_timeline *timeline);

/* Begins a frame: takes in finished tiles, and new chunks until CLOCK_MONOTONIC reaches `deadline`. */
void rr_timeline_update(rr_timeline *timeline, int64_t deadline);

/* Takes in every chunk that begins by `time`, however long that takes, within the budgets. */
void rr_timeline_reach(rr_timeline *timeline, int64_t time);

/* Ends a frame: has the tiles that its covers lacked built. */
void rr_timeline_order(rr_timeline *timeline);

/* rr_trace_refresh, made safe against the loader. */
bool rr_timeline_refresh(rr_timeline *timeline);

/* Adds to the trace's warnings, likewise. */
void rr_timeline_warn(rr_timeline *timeline, const char *warning);

static inline bool rr_timeline_behind(const rr_timeline *timeline) {
    return timeline->taken < timeline->trace->forgotten + timeline->trace->chunks.count;
}

/* Starts again from the first chunk. */
void rr_timeline_fold(rr_timeline *timeline, unsigned fold);

/* Lets go of the trace's first `count` chunks, which must have been taken. They are not read again. */
void rr_timeline_forget(rr_timeline *timeline, size_t count);

/* Sets `tiles` to a run over all of a process's time that is as sharp as the query within its times. Without
 * `wait`, blunter tiles stand in for those that are not built yet. */
void rr_timeline_cover(rr_timeline *timeline, uint32_t process, const rr_query *query, bool wait,
                       rr_tiles *tiles);

/* Where a process's open spans end, as far as is known. */
int64_t rr_timeline_process_end(const rr_timeline *timeline, uint32_t process);

#endif
