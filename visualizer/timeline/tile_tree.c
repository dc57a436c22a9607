#include "timeline/tile_tree.h"

enum { MERGED_BARS = 8192 };

static void keep(rr_timeline *t, rr_tile_node *n, rr_tile_form form, rr_tile *tile) {
    if (!tile || n->tiles[form]) {
        free(tile);
        return;
    }
    n->tiles[form] = tile;
    if (form == RR_TILE_COARSE) n->grain = tile->grain;
    tile->used_in = t->frame;
    *bytes_of(t, form) += tile->bytes;
}

static void note_parts(rr_timeline *t, uint32_t process, const rr_tile *tile) {
    for (const rr_part *part = tile->parts; part < tile->parts + tile->part_count; part++) {
        uint32_t track = rr_track_under(part->track);
        uint64_t counter = (uint64_t)process << 32 | track;
        if (track < RR_SAMPLES_OF && *RR_AT(t->rows, track) < part->rows) {
            t->rows.items[track] = part->rows;
            t->shape++;
        } else if (rr_is_counter(track) && !rr_map_get(&t->known_counters, counter)) {
            rr_map_set(&t->known_counters, counter, true);
            *RR_PUSH(t->counters) = (rr_counter){process, track - RR_COUNTER_NAMED};
            t->shape++;
        }
    }
}

static void note_damage(rr_timeline *t, rr_tile_node *leaf, const rr_tile_result *result) {
    t->problem = result->problem;
    if (!leaf->damaged)
        *RR_PUSH(t->holes) = (rr_hole){result->request.source.chunk.meta.process, leaf->begin, leaf->end};
    leaf->damaged = true;
}

void rr_tile_tree_accept(rr_timeline *t, const rr_tile_result *result) {
    const rr_tile_source *source = &result->request.source;
    const rr_tile_tree *tree = RR_AT(t->trees, source->chunk.meta.process);
    uint64_t leaf = result->request.leaf;
    /* The tree may have been started again since the request. */
    bool wanted = source->fold == t->fold && source->number >= t->trace->forgotten && tree->levels &&
                  leaf >= tree->levels[0].base && leaf < level_size(&tree->levels[0]) &&
                  node_at(tree, 0, leaf)->last_chunk == source->number;
    if (wanted && result->problem.message[0]) note_damage(t, node_at(tree, 0, leaf), result);
    for (int form = 0; form < RR_TILE_FORMS; form++) {
        if (wanted && result->tiles[form]) note_parts(t, source->chunk.meta.process, result->tiles[form]);
        if (wanted)
            keep(t, node_at(tree, 0, leaf), form, result->tiles[form]);
        else
            free(result->tiles[form]);
    }
}

void rr_tile_tree_load(rr_timeline *t, const rr_tile_tree *tree, uint64_t leaf, bool coarse, int grain,
                       bool wait) {
    uint64_t number = node_at(tree, 0, leaf)->last_chunk;
    rr_tile_request request = {
        {t->trace->chunks.items[number - t->trace->forgotten], number, t->fold, coarse}, leaf, grain};
    if (!wait) {
        *RR_PUSH(t->requests) = request;
        t->blurred = true;
        return;
    }
    rr_tile_result result;
    rr_tile_request_run(t->builder, &request, &result);
    rr_tile_tree_accept(t, &result);
}

bool rr_tile_tree_children(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index, bool wait,
                           const rr_tile *tiles[FANOUT]) {
    bool all = true;
    for (int i = 0; i < FANOUT; i++)
        if (!(tiles[i] = rr_tile_tree_tile(t, tree, height - 1, index * FANOUT + (uint64_t)i, wait)))
            all = false;
    return all;
}

const rr_tile *rr_tile_tree_tile(rr_timeline *t, const rr_tile_tree *tree, int height, uint64_t index,
                                 bool wait) {
    rr_tile_node *n = node_at(tree, height, index);
    const rr_tile *below[FANOUT];
    if (!n->tiles[RR_TILE_COARSE] && height == 0) {
        rr_tile_tree_load(t, tree, index, true, 0, wait);
    } else if (!n->tiles[RR_TILE_COARSE] && rr_tile_tree_children(t, tree, height, index, wait, below)) {
        if (wait || t->merges_left-- > 0)
            keep(t, n, RR_TILE_COARSE,
                 rr_tile_merge(rr_builder_draft(t->builder), below, FANOUT, MERGED_BARS));
        else
            t->blurred = true;
    }
    if (n->tiles[RR_TILE_COARSE]) n->tiles[RR_TILE_COARSE]->used_in = t->frame;
    return n->tiles[RR_TILE_COARSE];
}
