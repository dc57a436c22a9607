/* A tree of call paths, for a flame graph. */
#ifndef RR_WORK_PATHS_H
#define RR_WORK_PATHS_H

#include "base/map.h"
#include "timeline/fold.h"

/* Past this many call paths, the weight of new ones stays with their callers. */
enum { RR_MOST_PATHS = 1 << 19 };

/* Path 0 is the root, and 0 also means "none". */
typedef struct {
    uint32_t name, parent, child, sibling;
    int64_t total;  /* ns, or bytes */
    uint64_t count; /* of calls, samples or objects */
} rr_path;

/* A zeroed one has not even a root. */
typedef struct {
    rr_path *items;
    size_t count, capacity;

    rr_map by_caller; /* private from here */
    rr_folding folding;
} rr_paths;

/* Where a call or a frame lies in the tree. A zeroed one is outside all of them. */
typedef union {
    uint64_t bits;
    struct {
        uint32_t path;
        bool has_own_path; /* else it is folded into its caller's */
        bool inside_library;
    };
} rr_path_step;

void rr_paths_begin(rr_paths *paths, unsigned fold);
rr_path_step rr_paths_step(rr_paths *paths, const rr_trace *trace, rr_path_step caller, uint32_t name);
void rr_paths_add(rr_paths *paths, rr_path_step step, int64_t total, uint64_t count);

/* Links each path's children from the largest down, and sums up the root. */
void rr_paths_link(rr_paths *paths);

void rr_paths_free(rr_paths *paths);

#endif
