#include "timeline/evict.h"

#include "timeline/tile_tree.h"

static void drop(rr_timeline *t, rr_tile_node *n, rr_tile_form form) {
    if (n->tiles[form]) *bytes_of(t, form) -= n->tiles[form]->bytes;
    free(n->tiles[form]);
    n->tiles[form] = NULL;
}

/* Drops the tiles of one form and height that have gone unused for `age` frames, until `goal` bytes are left.
 */
static void sweep(rr_timeline *t, rr_tile_form form, int height, uint64_t age, size_t goal) {
    for (const rr_tile_tree *tree = t->trees.items; tree < t->trees.items + t->trees.count; tree++) {
        if (!tree->levels) continue;
        const rr_tile_level *l = &tree->levels[height];
        uint64_t end = form == RR_TILE_COARSE ? first_root(tree, height) : level_size(l);
        for (uint64_t i = l->base; goal < *bytes_of(t, form) && i < end; i++) {
            rr_tile_node *n = node_at(tree, height, i);
            if (n->tiles[form] && n->tiles[form]->used_in + age < t->frame && !forgotten(t, n))
                drop(t, n, form);
        }
    }
}

void rr_tile_tree_trim(rr_timeline *t) {
    /* The lowest levels go first: they are the largest, and the quickest to build again. */
    if (t->coarse_bytes > t->coarse_budget)
        for (int height = 0; height < LEVELS; height++)
            sweep(t, RR_TILE_COARSE, height, 1, t->coarse_budget / 16 * 15);
    if (t->close_up_bytes <= t->close_up_budget) return;
    for (uint64_t age = 4096; age > 0; age /= 8) {
        sweep(t, RR_TILE_EXACT, 0, age, t->close_up_budget / 16 * 15);
        sweep(t, RR_TILE_FINE, 0, age, t->close_up_budget / 16 * 15);
    }
}

static void drop_first(rr_timeline *t, rr_tile_level *l, size_t count) {
    if (count == 0) return;
    for (size_t i = 0; i < count; i++)
        for (int form = 0; form < RR_TILE_FORMS; form++) drop(t, &l->nodes.items[i], form);
    l->nodes.count -= count;
    l->base += count;
    memmove(l->nodes.items, l->nodes.items + count, l->nodes.count * sizeof(rr_tile_node));
}

/* The few nodes that together span the forgotten time stay, with their tiles: a thread that has slept since
 * then has its open spans nowhere else. */
static void forget_in(rr_timeline *t, const rr_tile_tree *tree, uint64_t horizon) {
    uint64_t gone[LEVELS + 1] = {0};
    for (int height = LEVELS - 1; height >= 0; height--) {
        const rr_tile_level *l = &tree->levels[height];
        uint64_t *i = &gone[height];
        for (*i = gone[height + 1] * FANOUT;
             *i < level_size(l) && node_at(tree, height, *i)->last_chunk < horizon;)
            rr_tile_tree_tile(t, tree, height, (*i)++, true);
    }
    for (int height = 0; height < LEVELS; height++)
        drop_first(t, &tree->levels[height], gone[height + 1] * FANOUT - tree->levels[height].base);
}

void rr_timeline_forget(rr_timeline *timeline, size_t count) {
    rr_trace *trace = timeline->trace;
    for (size_t i = 0; i < timeline->trees.count; i++)
        if (timeline->trees.items[i].levels)
            forget_in(timeline, &timeline->trees.items[i], trace->forgotten + count);
    for (size_t i = 0; i < count; i++)
        timeline->begin = RR_MAX(timeline->begin, trace->chunks.items[i].meta.end);
    rr_loader_request(timeline->loader, NULL, 0);
    rr_loader_hold(timeline->loader, true);
    rr_trace_forget(trace, count);
    rr_loader_hold(timeline->loader, false);
}

void rr_tile_tree_clear(rr_timeline *t, rr_tile_tree *tree) {
    for (int height = 0; tree->levels && height < LEVELS; height++) {
        drop_first(t, &tree->levels[height], tree->levels[height].nodes.count);
        free(tree->levels[height].nodes.items);
    }
    free(tree->levels);
    *tree = (rr_tile_tree){0};
}
