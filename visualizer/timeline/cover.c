#include "timeline/cover.h"

#include "timeline/tile_tree.h"

enum { NARROW_CELLS = 4 }; /* a tile narrower than this is not worth sharpening */

static const rr_tile *close_up(rr_timeline *t, const rr_tile_tree *tree, uint64_t leaf, int grain,
                               bool wait) {
    rr_tile **tiles = node_at(tree, 0, leaf)->tiles;
    bool fine_will_do = tiles[RR_TILE_FINE] && tiles[RR_TILE_FINE]->grain <= grain;
    if (!fine_will_do && !tiles[RR_TILE_EXACT] && (wait || t->close_up_in_use < t->close_up_budget / 2))
        rr_tile_tree_load(t, tree, leaf, false, grain, wait);
    rr_tile *tile = tiles[RR_TILE_EXACT] && !fine_will_do ? tiles[RR_TILE_EXACT] : tiles[RR_TILE_FINE];
    if (!tile) return tiles[RR_TILE_COARSE];
    if (tile->used_in != t->frame) t->close_up_in_use += tile->bytes;
    tile->used_in = t->frame;
    return tile;
}

static void cover_node(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index,
                       const rr_query *query, bool wait, rr_tiles *out) {
    const rr_tile_node *n = node_at(tree, height, index);
    const rr_tile *tile = rr_tile_tree_tile(t, tree, height, index, wait), *below[FANOUT];
    bool too_coarse = n->grain > query->grain && n->end >= query->from && n->begin <= query->to &&
                      !forgotten(t, n) &&
                      (query->grain <= 0 || (n->end - n->begin) >> query->grain >= NARROW_CELLS);
    if (too_coarse && height > 0 && rr_tile_tree_children(t, tree, height, index, wait, below)) {
        for (uint64_t i = 0; i < FANOUT; i++)
            cover_node(t, tree, height - 1, index * FANOUT + i, query, wait, out);
        return;
    }
    if (too_coarse && height == 0 && n->grain > 0)
        tile = close_up(t, tree, index, RR_MAX(query->grain, 0), wait);
    if (tile) *RR_PUSH(*out) = tile;
}

void rr_timeline_cover(rr_timeline *timeline, uint32_t process, const rr_query *query, bool wait,
                       rr_tiles *tiles) {
    const rr_tile_tree *tree = RR_AT(timeline->trees, process);
    tiles->count = 0;
    for (int height = LEVELS - 1; tree->levels && height >= 0; height--)
        for (uint64_t i = first_root(tree, height); i < level_size(&tree->levels[height]); i++)
            cover_node(timeline, tree, height, i, query, wait, tiles);
}

void rr_timeline_cover_built(rr_timeline *timeline, uint32_t process, const rr_query *query,
                             rr_tiles *tiles) {
    size_t requests = timeline->requests.count;
    bool blurred = timeline->blurred;
    rr_timeline_cover(timeline, process, query, false, tiles);
    timeline->requests.count = requests;
    timeline->blurred = blurred;
}
