#include "timeline/timeline.h"

#include "platform/clock.h"
#include "timeline/loader.h"

enum {
    FANOUT = 8,
    LEVELS = 16,
    MERGED_BARS = 8192,
    MERGES_A_FRAME = 8,
    NARROW_CELLS = 4, /* a tile narrower than this is not worth sharpening */
};

typedef struct {
    int64_t begin, end;
    uint64_t last_chunk;
    rr_tile *tiles[RR_TILE_FORMS]; /* above the leaves, only the coarse one */
    int grain;                     /* of the coarse tile */
} node;

/* Node n of a level is the parent of nodes 8n to 8n + 7 below. The last few of a level have no parent yet. */
typedef struct {
    uint64_t base; /* nodes before this one are forgotten */
    RR_ARRAY(node) nodes;
} level;

struct rr_tree {
    level *levels;
    int64_t end;
};

struct rr_orders {
    RR_ARRAY(rr_order) list;
};

static uint64_t level_size(const level *l) {
    return l->base + l->nodes.count;
}

static node *node_at(const rr_tree *tree, int height, uint64_t index) {
    return &tree->levels[height].nodes.items[index - tree->levels[height].base];
}

static bool forgotten(const rr_timeline *t, const node *n) {
    return n->last_chunk < t->trace->forgotten;
}

static size_t *bytes_of(rr_timeline *t, rr_tile_form form) {
    return form == RR_TILE_COARSE ? &t->tiers_bytes : &t->close_up_bytes;
}

static void drop(rr_timeline *t, node *n, rr_tile_form form) {
    if (n->tiles[form]) *bytes_of(t, form) -= n->tiles[form]->bytes;
    free(n->tiles[form]);
    n->tiles[form] = NULL;
}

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

static void accept(rr_timeline *t, const rr_delivery *delivery) {
    const rr_recipe *recipe = &delivery->order.recipe;
    const rr_tree *tree = RR_AT(t->trees, recipe->chunk.meta.process);
    uint64_t leaf = delivery->order.leaf;
    /* The tree may have been started again since the order. */
    bool wanted = recipe->fold == t->fold && recipe->number >= t->trace->forgotten && tree->levels &&
                  leaf >= tree->levels[0].base && leaf < level_size(&tree->levels[0]) &&
                  node_at(tree, 0, leaf)->last_chunk == recipe->number;
    if (wanted && delivery->problem.message[0]) t->problem = delivery->problem;
    for (int form = 0; form < RR_TILE_FORMS; form++) {
        if (wanted)
            keep(t, node_at(tree, 0, leaf), form, delivery->tiles[form]);
        else
            free(delivery->tiles[form]);
    }
}

static void load(rr_timeline *t, const rr_tree *tree, uint64_t leaf, bool coarse, int grain, bool wait) {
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
    accept(t, &delivery);
}

static const rr_tile *coarse_tile(rr_timeline *t, const rr_tree *tree, int height, uint64_t index, bool wait);

static bool children(rr_timeline *t, const rr_tree *tree, int height, uint64_t index, bool wait,
                     const rr_tile *tiles[FANOUT]) {
    bool all = true;
    for (int i = 0; i < FANOUT; i++)
        if (!(tiles[i] = coarse_tile(t, tree, height - 1, index * FANOUT + (uint64_t)i, wait))) all = false;
    return all;
}

/* NULL if it is not built yet. */
static const rr_tile *coarse_tile(rr_timeline *t, const rr_tree *tree, int height, uint64_t index,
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

static const rr_tile *close_up(rr_timeline *t, const rr_tree *tree, uint64_t leaf, int grain, bool wait) {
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

static void cover_node(rr_timeline *t, const rr_tree *tree, int height, uint64_t index, const rr_query *query,
                       bool wait, rr_tiles *out) {
    const node *n = node_at(tree, height, index);
    const rr_tile *tile = coarse_tile(t, tree, height, index, wait), *below[FANOUT];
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

/* The first node of a level that has no parent. */
static uint64_t first_root(const rr_tree *tree, int height) {
    return height + 1 < LEVELS ? level_size(&tree->levels[height + 1]) * FANOUT : 0;
}

void rr_timeline_cover(rr_timeline *timeline, uint32_t process, const rr_query *query, bool wait,
                       rr_tiles *tiles) {
    const rr_tree *tree = RR_AT(timeline->trees, process);
    tiles->count = 0;
    for (int height = LEVELS - 1; tree->levels && height >= 0; height--)
        for (uint64_t i = first_root(tree, height); i < level_size(&tree->levels[height]); i++)
            cover_node(timeline, tree, height, i, query, wait, tiles);
}

int64_t rr_timeline_process_end(const rr_timeline *timeline, uint32_t process) {
    int64_t taken = process < timeline->trees.count ? timeline->trees.items[process].end : 0;
    return rr_timeline_behind(timeline) ? taken
                                        : RR_MAX(taken, timeline->trace->processes.items[process].end);
}

static void take_chunk(rr_timeline *t) {
    const rr_chunk_meta *meta = &t->trace->chunks.items[t->taken - t->trace->forgotten].meta;
    rr_tree *tree = RR_AT(t->trees, meta->process);
    if (!tree->levels) tree->levels = rr_alloc(LEVELS * sizeof(level));
    if (t->taken == 0) t->begin = meta->begin;
    if (t->trace->forgotten == 0) t->begin = RR_MIN(t->begin, meta->begin);
    t->end = RR_MAX(t->end, meta->end);
    tree->end = meta->end;
    node fresh = {.begin = meta->begin, .end = meta->end, .last_chunk = t->taken++};
    for (int height = 0; height < LEVELS; height++) {
        level *l = &tree->levels[height];
        *RR_PUSH(l->nodes) = fresh;
        coarse_tile(t, tree, height, level_size(l) - 1, true);
        if (level_size(l) % FANOUT) break;
        fresh.begin = node_at(tree, height, level_size(l) - FANOUT)->begin;
    }
}

/* Drops the tiles of one form and height that have gone unused for `age` frames, until `goal` bytes are left.
 */
static void sweep(rr_timeline *t, rr_tile_form form, int height, uint64_t age, size_t goal) {
    for (const rr_tree *tree = t->trees.items; tree < t->trees.items + t->trees.count; tree++) {
        if (!tree->levels) continue;
        const level *l = &tree->levels[height];
        uint64_t end = form == RR_TILE_COARSE ? first_root(tree, height) : level_size(l);
        for (uint64_t i = l->base; i<end && * bytes_of(t, form)> goal; i++) {
            node *n = node_at(tree, height, i);
            if (n->tiles[form] && n->tiles[form]->used_in + age < t->frame && !forgotten(t, n))
                drop(t, n, form);
        }
    }
}

static void trim(rr_timeline *t) {
    /* The lowest tiers go first: they are the largest, and the quickest to build again. */
    if (t->tiers_bytes > t->tiers_budget)
        for (int height = 0; height < LEVELS; height++)
            sweep(t, RR_TILE_COARSE, height, 1, t->tiers_budget / 16 * 15);
    if (t->close_up_bytes <= t->close_up_budget) return;
    for (uint64_t age = 4096; age > 0; age /= 8) {
        sweep(t, RR_TILE_EXACT, 0, age, t->close_up_budget / 16 * 15);
        sweep(t, RR_TILE_FINE, 0, age, t->close_up_budget / 16 * 15);
    }
}

void rr_timeline_update(rr_timeline *timeline, int64_t deadline) {
    for (rr_delivery delivery; rr_loader_take(timeline->loader, &delivery);) accept(timeline, &delivery);
    while (rr_timeline_behind(timeline)) {
        take_chunk(timeline);
        if (rr_clock_monotonic_ns() >= deadline) break;
    }
    timeline->frame++;
    trim(timeline);
    timeline->orders->list.count = 0;
    timeline->blurred = false;
    timeline->close_up_in_use = 0;
    timeline->merges_left = MERGES_A_FRAME;
}

void rr_timeline_order(rr_timeline *timeline) {
    rr_loader_order(timeline->loader, timeline->orders->list.items, timeline->orders->list.count);
}

bool rr_timeline_refresh(rr_timeline *timeline) {
    rr_loader_hold(timeline->loader, true);
    bool changed = rr_trace_refresh(timeline->trace);
    rr_loader_hold(timeline->loader, false);
    return changed;
}

void rr_timeline_warn(rr_timeline *timeline, const char *warning) {
    rr_loader_hold(timeline->loader, true);
    rr_trace_warn(timeline->trace, "%s", warning);
    rr_loader_hold(timeline->loader, false);
}

static void drop_first(rr_timeline *t, level *l, size_t count) {
    if (count == 0) return;
    for (size_t i = 0; i < count; i++)
        for (int form = 0; form < RR_TILE_FORMS; form++) drop(t, &l->nodes.items[i], form);
    l->nodes.count -= count;
    l->base += count;
    memmove(l->nodes.items, l->nodes.items + count, l->nodes.count * sizeof(node));
}

/* The few nodes that together span the forgotten time stay, with their tiles: a thread that has slept since
 * then has its open spans nowhere else. */
static void forget_in(rr_timeline *t, const rr_tree *tree, uint64_t horizon) {
    uint64_t gone[LEVELS + 1] = {0};
    for (int height = LEVELS - 1; height >= 0; height--) {
        const level *l = &tree->levels[height];
        uint64_t *i = &gone[height];
        for (*i = gone[height + 1] * FANOUT;
             *i < level_size(l) && node_at(tree, height, *i)->last_chunk < horizon;)
            coarse_tile(t, tree, height, (*i)++, true);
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
    rr_loader_order(timeline->loader, NULL, 0);
    rr_loader_hold(timeline->loader, true);
    rr_trace_forget(trace, count);
    rr_loader_hold(timeline->loader, false);
}

void rr_timeline_fold(rr_timeline *timeline, unsigned fold) {
    for (rr_tree *tree = timeline->trees.items; tree < timeline->trees.items + timeline->trees.count;
         tree++) {
        for (int height = 0; tree->levels && height < LEVELS; height++) {
            drop_first(timeline, &tree->levels[height], tree->levels[height].nodes.count);
            free(tree->levels[height].nodes.items);
        }
        free(tree->levels);
        *tree = (rr_tree){0};
    }
    for (size_t track = 0; track < timeline->rows.count; track++) timeline->rows.items[track] = 0;
    timeline->shape++;
    timeline->fold = fold;
    timeline->taken = timeline->trace->forgotten;
}

rr_timeline *rr_timeline_new(rr_trace *trace, rr_wake wake) {
    rr_timeline *t = rr_alloc(sizeof *t);
    t->trace = trace;
    t->tiers_budget = RR_TIERS_BUDGET;
    t->close_up_budget = RR_CLOSE_UP_BUDGET;
    t->builder = rr_builder_new(trace);
    t->loader = rr_loader_new(trace, wake);
    t->orders = rr_alloc(sizeof *t->orders);
    return t;
}

void rr_timeline_free(rr_timeline *timeline) {
    rr_loader_free(timeline->loader);
    rr_timeline_fold(timeline, 0);
    rr_builder_free(timeline->builder);
    free(timeline->orders->list.items);
    free(timeline->orders);
    free(timeline->trees.items);
    free(timeline->rows.items);
    free(timeline);
}
