/* Chooses the tiles for a view, and builds or orders those that are missing. */
#include "timeline/tile_tree.h"

enum {
    MERGED_BARS = 8192,
    NARROW_CELLS = 4, /* a tile narrower than this is not worth sharpening */
};

static void keep(rr_timeline *t, node *n, rr_tile_form form, rr_tile *tile) {
    if (!tile || n->tiles[form]) {
        free(tile);
        return;
    }
    n->tiles[form] = tile;
    if (form == RR_TILE_COARSE) n->grain = tile->grain;
    tile->used_in = t->frame;
    *bytes_of(t, form) += tile->bytes;
    for (const rr_part *part = tile->parts; part < tile->parts + tile->part_count; part++) {
        if (part->track == RR_WHOLE_PROCESS || *RR_AT(t->rows, part->track) >= part->rows) continue;
        t->rows.items[part->track] = part->rows;
        t->shape++;
    }
}

static void note_damage(rr_timeline *t, node *leaf, const rr_delivery *delivery) {
    t->problem = delivery->problem;
    if (!leaf->damaged)
        *RR_PUSH(t->holes) = (rr_hole){delivery->order.recipe.chunk.meta.process, leaf->begin, leaf->end};
    leaf->damaged = true;
}

void rr_tile_tree_accept(rr_timeline *t, const rr_delivery *delivery) {
    const rr_recipe *recipe = &delivery->order.recipe;
    const rr_tile_tree *tree = RR_AT(t->trees, recipe->chunk.meta.process);
    uint64_t leaf = delivery->order.leaf;
    /* The tree may have been started again since the order. */
    bool wanted = recipe->fold == t->fold && recipe->number >= t->trace->forgotten && tree->levels &&
                  leaf >= tree->levels[0].base && leaf < level_size(&tree->levels[0]) &&
                  node_at(tree, 0, leaf)->last_chunk == recipe->number;
    if (wanted && delivery->problem.message[0]) note_damage(t, node_at(tree, 0, leaf), delivery);
    for (int form = 0; form < RR_TILE_FORMS; form++) {
        if (wanted)
            keep(t, node_at(tree, 0, leaf), form, delivery->tiles[form]);
        else
            free(delivery->tiles[form]);
    }
}

static void load(rr_timeline *t, const rr_tile_tree *tree, uint64_t leaf, bool coarse, int grain, bool wait) {
    uint64_t number = node_at(tree, 0, leaf)->last_chunk;
    rr_order order = {
        {t->trace->chunks.items[number - t->trace->forgotten], number, t->fold, coarse}, leaf, grain};
    if (!wait) {
        *RR_PUSH(t->orders->list) = order;
        t->blurred = true;
        return;
    }
    rr_delivery delivery;
    rr_order_fill(t->builder, &order, &delivery);
    rr_tile_tree_accept(t, &delivery);
}

static bool children(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index, bool wait,
                     const rr_tile *tiles[FANOUT]) {
    bool all = true;
    for (int i = 0; i < FANOUT; i++)
        if (!(tiles[i] = rr_tile_tree_tile(t, tree, height - 1, index * FANOUT + (uint64_t)i, wait)))
            all = false;
    return all;
}

const rr_tile *rr_tile_tree_tile(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index,
                                 bool wait) {
    node *n = node_at(tree, height, index);
    const rr_tile *below[FANOUT];
    if (!n->tiles[RR_TILE_COARSE] && height == 0) {
        load(t, tree, index, true, 0, wait);
    } else if (!n->tiles[RR_TILE_COARSE] && children(t, tree, height, index, wait, below)) {
        if (wait || t->merges_left-- > 0)
            keep(t, n, RR_TILE_COARSE,
                 rr_tile_merge(rr_builder_draft(t->builder), below, FANOUT, MERGED_BARS));
        else
            t->blurred = true;
    }
    if (n->tiles[RR_TILE_COARSE]) n->tiles[RR_TILE_COARSE]->used_in = t->frame;
    return n->tiles[RR_TILE_COARSE];
}

static const rr_tile *close_up(rr_timeline *t, const rr_tile_tree *tree, uint64_t leaf, int grain,
                               bool wait) {
    rr_tile **tiles = node_at(tree, 0, leaf)->tiles;
    bool fine_will_do = tiles[RR_TILE_FINE] && tiles[RR_TILE_FINE]->grain <= grain;
    if (!fine_will_do && !tiles[RR_TILE_EXACT] && (wait || t->close_up_in_use < t->close_up_budget / 2))
        load(t, tree, leaf, false, grain, wait);
    rr_tile *tile = tiles[RR_TILE_EXACT] && !fine_will_do ? tiles[RR_TILE_EXACT] : tiles[RR_TILE_FINE];
    if (!tile) return tiles[RR_TILE_COARSE];
    if (tile->used_in != t->frame) t->close_up_in_use += tile->bytes;
    tile->used_in = t->frame;
    return tile;
}

static void cover_node(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index,
                       const rr_query *query, bool wait, rr_tiles *out) {
    const node *n = node_at(tree, height, index);
    const rr_tile *tile = rr_tile_tree_tile(t, tree, height, index, wait), *below[FANOUT];
    bool blunt = n->grain > query->grain && n->end >= query->from && n->begin <= query->to &&
                 !forgotten(t, n) &&
                 (query->grain <= 0 || (n->end - n->begin) >> query->grain >= NARROW_CELLS);
    if (blunt && height > 0 && children(t, tree, height, index, wait, below)) {
        for (uint64_t i = 0; i < FANOUT; i++)
            cover_node(t, tree, height - 1, index * FANOUT + i, query, wait, out);
        return;
    }
    if (blunt && height == 0 && n->grain > 0) tile = close_up(t, tree, index, RR_MAX(query->grain, 0), wait);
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
