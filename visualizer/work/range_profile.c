#include "work/range_profile.h"

/* In an rr_span's `user`, above the number of its path. */
#define SHARES_PATH ((uint64_t)1 << 32) /* with its caller */
#define IN_LIBRARY ((uint64_t)1 << 33)

static uint64_t find_path(rr_range_profile *p, const rr_span *span) {
    uint64_t caller = span->depth ? span[-1].user : 0;
    uint32_t parent = (uint32_t)caller;
    bool library = caller & IN_LIBRARY;
    bool hidden = p->folding.fold && rr_folding_hides(&p->folding, &p->task.trace, span->name, &library);
    uint64_t key = (uint64_t)parent << 32 | span->name, path = hidden ? 0 : rr_map_get(&p->path_of, key);
    if (!hidden && !path && p->paths.count < RR_MOST_PATHS) {
        rr_map_set(&p->path_of, key, path = p->paths.count);
        *RR_PUSH(p->paths) = (rr_path){.name = span->name, .parent = parent};
    }
    return (path ? path : parent | SHARES_PATH) | (library ? IN_LIBRARY : 0);
}

static void on_enter(void *context, rr_span *span) {
    rr_range_profile *p = context;
    rr_stats_enter(&p->stats, span);
    bool wanted = p->paths.count && !p->task.trace.tracks.items[span->track].states;
    span->user = wanted ? find_path(p, span) : SHARES_PATH;
}

static void on_leave(void *context, rr_span *span) {
    rr_range_profile *p = context;
    rr_stats_leave(&p->stats, span);
    if (span->user & SHARES_PATH) return;
    rr_path *path = &p->paths.items[(uint32_t)span->user];
    path->total_ns += span->end - span->start - span->away_ns;
    path->calls++;
}

typedef struct {
    int64_t figure;
    const char *text;
    uint32_t id;
} sort_key;

static int by_rank(const void *a, const void *b) {
    const sort_key *left = a, *right = b;
    if (left->figure != right->figure) return left->figure < right->figure ? 1 : -1;
    return strcmp(left->text, right->text);
}

static void link_paths(rr_range_profile *p) {
    rr_path *paths = p->paths.items;
    size_t count = p->paths.count - 1;
    sort_key *order = rr_alloc((count + 1) * sizeof *order);
    for (uint32_t i = 0; i < count; i++) order[i] = (sort_key){paths[i + 1].total_ns, "", i + 1};
    qsort(order, count, sizeof *order, by_rank);
    for (size_t i = count; i-- > 0;) {
        rr_path *path = &paths[order[i].id];
        path->sibling = paths[path->parent].child;
        paths[path->parent].child = order[i].id;
        if (path->parent == 0) paths[0].total_ns += path->total_ns;
    }
    free(order);
}

static void run(rr_task *task) {
    rr_range_profile *p = (rr_range_profile *)task;
    rr_range_walk(task, &p->range, &(rr_visitor){.enter = on_enter, .leave = on_leave}, p);
    if (atomic_load(&task->cancelled)) return;
    if (p->paths.count) link_paths(p);
    for (uint32_t name = 0; name < p->stats.names.count; name++)
        if (p->stats.names.items[name].durations.count && task->trace.names.items[name].kind != RR_KIND_STATE)
            *RR_PUSH(p->methods) = name;
}

static void release(rr_task *task) {
    rr_range_profile *p = (rr_range_profile *)task;
    rr_stats_free(&p->stats);
    rr_map_free(&p->path_of);
    free(p->range.open_tracks.items);
    free(p->methods.items);
    free(p->paths.items);
    rr_folding_free(&p->folding);
}

rr_range_profile *rr_range_profile_start(rr_timeline *timeline, int64_t from, int64_t to, bool paths,
                                         rr_wake wake) {
    rr_range_profile *p = rr_alloc(sizeof *p);
    p->task = (rr_task){.run = run, .release = release, .doing = "Adding up"};
    p->range = rr_range_of(timeline, from, to);
    p->folding.fold = timeline->fold;
    if (paths) *RR_PUSH(p->paths) = (rr_path){0};
    rr_task_start(&p->task, timeline->trace, wake);
    return p;
}

int64_t rr_range_profile_figure(const rr_range_profile *profile, uint32_t name, rr_order_by column) {
    const rr_name_stats *stats = &profile->stats.names.items[name];
    switch (column) {
    case RR_BY_CALLS: return (int64_t)stats->durations.count;
    case RR_BY_TOTAL: return stats->total_ns;
    case RR_BY_SELF: return stats->self_ns;
    case RR_BY_MEDIAN: return rr_histogram_percentile(&stats->durations, 50);
    case RR_BY_MAX: return stats->durations.max;
    default: return 0;
    }
}

void rr_range_profile_sort(rr_range_profile *profile, rr_order_by column, bool reversed) {
    size_t count = profile->methods.count;
    sort_key *order = rr_alloc((count + 1) * sizeof *order);
    for (size_t i = 0; i < count; i++) {
        uint32_t name = profile->methods.items[i];
        order[i] = (sort_key){rr_range_profile_figure(profile, name, column),
                              profile->task.trace.names.items[name].text, name};
    }
    qsort(order, count, sizeof *order, by_rank);
    for (size_t i = 0; i < count; i++) profile->methods.items[i] = order[reversed ? count - 1 - i : i].id;
    free(order);
}
