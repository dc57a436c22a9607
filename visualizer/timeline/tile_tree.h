/* One process's tree of tiles, and building its tiles as they are asked for. Only timeline/ uses it. */
#ifndef RR_TIMELINE_TILE_TREE_H
#define RR_TIMELINE_TILE_TREE_H

#include "timeline/state.h"

enum { FANOUT = 8, LEVELS = 16 };

typedef struct {
    int64_t begin, end;
    uint64_t last_chunk;
    rr_tile *tiles[RR_TILE_FORMS]; /* above the leaves, only the coarse one */
    int grain;                     /* of the coarse tile */
    bool damaged;                  /* a leaf that is listed among the holes */
} rr_tile_node;

/* Node n of a level is the parent of nodes 8n to 8n + 7 below. The last few of a level have no parent yet. */
typedef struct {
    uint64_t base; /* nodes before this one are forgotten */
    RR_ARRAY(rr_tile_node) nodes;
} rr_tile_level;

struct rr_tile_tree {
    rr_tile_level *levels;
    int64_t end;
    uint32_t next_sequence;
};

static inline uint64_t level_size(const rr_tile_level *l) {
    return l->base + l->nodes.count;
}

static inline rr_tile_node *node_at(const rr_tile_tree *tree, int height, uint64_t index) {
    return &tree->levels[height].nodes.items[index - tree->levels[height].base];
}

/* The first node of a level that has no parent. */
static inline uint64_t first_root(const rr_tile_tree *tree, int height) {
    return height + 1 < LEVELS ? level_size(&tree->levels[height + 1]) * FANOUT : 0;
}

static inline bool forgotten(const rr_timeline *t, const rr_tile_node *n) {
    return n->last_chunk < t->trace->forgotten;
}

static inline size_t *bytes_of(rr_timeline *t, rr_tile_form form) {
    return form == RR_TILE_COARSE ? &t->coarse_bytes : &t->close_up_bytes;
}

/* A node's coarse tile, or NULL if it is not built yet. */
const rr_tile *rr_tile_tree_tile(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index,
                                 bool wait);

/* The coarse tiles of a node's children. False if any is not built yet. */
bool rr_tile_tree_children(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index, bool wait,
                           const rr_tile *tiles[FANOUT]);

/* Builds a leaf's tiles now if `wait`, or else adds them to this frame's requests. */
void rr_tile_tree_load(rr_timeline *t, const rr_tile_tree *tree, uint64_t leaf, bool coarse, int grain,
                       bool wait);

/* Takes over a result's tiles. */
void rr_tile_tree_accept(rr_timeline *t, const rr_tile_result *result);

#endif
