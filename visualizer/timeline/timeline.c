#include "timeline/timeline.h"

#include "platform/clock.h"
#include "timeline/evict.h"
#include "timeline/tile_tree.h"
#include "trace/read/open.h"

enum { MERGES_A_FRAME = 8 };

int64_t rr_timeline_process_end(const rr_timeline *timeline, uint32_t process) {
    int64_t taken = process < timeline->trees.count ? timeline->trees.items[process].end : 0;
    return rr_timeline_behind(timeline) ? taken
                                        : RR_MAX(taken, timeline->trace->processes.items[process].end);
}

static void take_chunk(rr_timeline *t) {
    const rr_chunk_meta *meta = &t->trace->chunks.items[t->taken - t->trace->forgotten].meta;
    rr_tile_tree *tree = RR_AT(t->trees, meta->process);
    if (meta->sequence != tree->next_sequence && (tree->levels || t->trace->forgotten == 0)) {
        int64_t from = RR_MAX(tree->end, t->trace->processes.items[meta->process].begin);
        *RR_PUSH(t->holes) = (rr_hole){meta->process, from, meta->begin};
    }
    tree->next_sequence = meta->sequence + 1;
    if (!tree->levels) tree->levels = rr_alloc(LEVELS * sizeof(rr_tile_level));
    if (t->taken == 0) t->begin = meta->begin;
    if (t->trace->forgotten == 0) t->begin = RR_MIN(t->begin, meta->begin);
    t->end = RR_MAX(t->end, meta->end);
    tree->end = meta->end;
    rr_tile_node fresh = {.begin = meta->begin, .end = meta->end, .last_chunk = t->taken++};
    for (int height = 0; height < LEVELS; height++) {
        rr_tile_level *l = &tree->levels[height];
        *RR_PUSH(l->nodes) = fresh;
        rr_tile_tree_tile(t, tree, height, level_size(l) - 1, true);
        if (level_size(l) % FANOUT) break;
        fresh.begin = node_at(tree, height, level_size(l) - FANOUT)->begin;
    }
}

void rr_timeline_update(rr_timeline *timeline, int64_t deadline) {
    for (rr_tile_result result; rr_loader_take(timeline->loader, &result);)
        rr_tile_tree_accept(timeline, &result);
    while (rr_timeline_behind(timeline)) {
        take_chunk(timeline);
        if (rr_clock_monotonic_ns() >= deadline) break;
    }
    timeline->frame++;
    rr_tile_tree_trim(timeline);
    timeline->requests.count = 0;
    timeline->blurred = false;
    timeline->close_up_in_use = 0;
    timeline->merges_left = MERGES_A_FRAME;
}

void rr_timeline_reach(rr_timeline *timeline, int64_t time) {
    const rr_trace *trace = timeline->trace;
    /* Only each process's own chunks are in time order. */
    size_t needed = trace->chunks.count;
    while (needed > 0 && trace->chunks.items[needed - 1].meta.begin > time) needed--;
    for (size_t trimmed = timeline->coarse_bytes; timeline->taken < trace->forgotten + needed;) {
        take_chunk(timeline);
        if (timeline->coarse_bytes < trimmed + timeline->coarse_budget / 16) continue;
        timeline->frame++;
        rr_tile_tree_trim(timeline);
        trimmed = timeline->coarse_bytes;
    }
}

void rr_timeline_request_tiles(rr_timeline *timeline) {
    rr_loader_request(timeline->loader, timeline->requests.items, timeline->requests.count);
}

bool rr_timeline_refresh(rr_timeline *timeline) {
    rr_loader_hold(timeline->loader, true);
    bool changed = rr_trace_refresh(timeline->trace);
    rr_loader_hold(timeline->loader, false);
    return changed;
}

void rr_timeline_fold(rr_timeline *timeline, unsigned fold) {
    for (size_t i = 0; i < timeline->trees.count; i++)
        rr_tile_tree_clear(timeline, &timeline->trees.items[i]);
    for (size_t track = 0; track < timeline->rows.count; track++) timeline->rows.items[track] = 0;
    timeline->shape++;
    timeline->restarts++;
    timeline->holes.count = 0;
    timeline->fold = fold;
    timeline->taken = timeline->trace->forgotten;
}

rr_timeline *rr_timeline_new(rr_trace *trace, rr_wake wake) {
    rr_timeline *t = rr_alloc(sizeof *t);
    t->trace = trace;
    t->coarse_budget = RR_COARSE_BUDGET;
    t->close_up_budget = RR_CLOSE_UP_BUDGET;
    t->builder = rr_builder_new(trace);
    t->loader = rr_loader_new(trace, wake);
    return t;
}

void rr_timeline_free(rr_timeline *timeline) {
    rr_loader_free(timeline->loader);
    rr_timeline_fold(timeline, 0);
    rr_builder_free(timeline->builder);
    free(timeline->requests.items);
    free(timeline->trees.items);
    free(timeline->rows.items);
    free(timeline->counters.items);
    rr_map_free(&timeline->known_counters);
    free(timeline->holes.items);
    free(timeline);
}
