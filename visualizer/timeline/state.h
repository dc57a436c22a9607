/* What a timeline knows, for the modules that work on it. timeline.h describes the whole. */
#ifndef RR_TIMELINE_STATE_H
#define RR_TIMELINE_STATE_H

#include "base/map.h"
#include "timeline/loader.h"

/* docs/limits.md states these. */
enum { RR_COARSE_BUDGET = 128 << 20, RR_CLOSE_UP_BUDGET = 128 << 20 };

typedef struct rr_tile_tree rr_tile_tree;

/* A period of a process's time whose chunks are damaged or missing. */
typedef struct {
    uint32_t process;
    int64_t from, to;
} rr_hole;

typedef struct {
    uint32_t process, name;
} rr_counter;

typedef struct {
    rr_trace *trace;
    unsigned fold;                 /* RR_FOLD_* */
    uint64_t restarts;             /* how often folding has started it again */
    RR_ARRAY(uint32_t) rows;       /* by track: how many it is known to use */
    RR_ARRAY(rr_counter) counters; /* those met so far */
    uint64_t shape;                /* changes when `rows` or `counters` does */
    uint64_t taken;                /* chunks so far, counting forgotten ones */
    int64_t begin, end;            /* of what has been taken and not forgotten */
    bool blurred;                  /* a cover since the last update is waiting for sharper tiles */
    rr_error problem;              /* with the last chunk that could not be read; empty if none */
    RR_ARRAY(rr_hole) holes;       /* those found so far */
    size_t coarse_budget, close_up_budget;
    size_t coarse_bytes, close_up_bytes;

    /* The rest is private. */
    RR_ARRAY(rr_tile_tree) trees;
    rr_map known_counters;
    rr_builder *builder;
    rr_loader *loader;
    RR_ARRAY(rr_tile_request) requests;
    uint64_t frame;
    size_t close_up_in_use;
    int merges_left;
} rr_timeline;

#endif
