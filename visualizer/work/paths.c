#include "work/paths.h"

#include "analysis/stats.h"

void rr_paths_begin(rr_paths *paths, unsigned fold) {
    *RR_PUSH(*paths) = (rr_path){0};
    paths->folding.fold = fold;
}

rr_path_step rr_paths_step(rr_paths *paths, const rr_trace *trace, rr_path_step caller, uint32_t name) {
    rr_path_step step = caller;
    step.has_own_path = false;
    if (paths->folding.fold && rr_folding_hides(&paths->folding, trace, name, &step.inside_library))
        return step;
    uint64_t key = (uint64_t)caller.path << 32 | name, path = rr_map_get(&paths->by_caller, key);
    if (!path && paths->count < RR_MOST_PATHS) {
        rr_map_set(&paths->by_caller, key, path = paths->count);
        *RR_PUSH(*paths) = (rr_path){.name = name, .parent = caller.path};
    }
    if (path) step.path = (uint32_t)path;
    step.has_own_path = path != 0;
    return step;
}

void rr_paths_add(rr_paths *paths, rr_path_step step, int64_t total, uint64_t count) {
    if (!step.has_own_path) return;
    rr_stats_add(&paths->items[step.path].total, total);
    paths->items[step.path].count += count;
}

static int smallest_first(const void *a, const void *b) {
    const rr_path *left = *(const rr_path *const *)a, *right = *(const rr_path *const *)b;
    if (left->total != right->total) return left->total < right->total ? -1 : 1;
    return left < right ? 1 : -1;
}

void rr_paths_link(rr_paths *paths) {
    size_t count = paths->count - 1;
    rr_path **order = rr_alloc((count + 1) * sizeof(rr_path *));
    for (size_t i = 0; i < count; i++) order[i] = &paths->items[i + 1];
    qsort((void *)order, count, sizeof(rr_path *), smallest_first);
    for (size_t i = 0; i < count; i++) {
        rr_path *path = order[i], *parent = &paths->items[path->parent];
        path->sibling = parent->child;
        parent->child = (uint32_t)(path - paths->items);
        if (path->parent == 0) rr_stats_add(&parent->total, path->total);
    }
    free((void *)order);
}

void rr_paths_free(rr_paths *paths) {
    free(paths->items);
    rr_map_free(&paths->by_caller);
    rr_folding_free(&paths->folding);
}
