#include "work/range_profile.h"

#include "analysis/activity.h"

/* Of an open span, when only running time counts. */
typedef struct {
    int64_t waited_ns;        /* in all */
    int64_t waited_inside_ns; /* the part of that in other spans */
} waits;

typedef RR_ARRAY(waits) stack_of_waits;

typedef struct {
    rr_range_profile *profile;
    rr_activities activities;
    RR_ARRAY(stack_of_waits) tracks;
} adding;

static void on_enter(void *context, rr_span *span) {
    rr_range_profile *p = ((adding *)context)->profile;
    if (!rr_profile_takes(&p->options, &p->task.trace, span->track)) return;
    rr_stats_enter(&p->stats, span);
    if (p->paths.count && !p->task.trace.tracks.items[span->track].states) {
        rr_path_step caller = {.bits = span->depth ? span[-1].user : 0};
        span->user = rr_paths_step(&p->paths, &p->task.trace, caller, span->name).bits;
    }
}

/* The table has a row for each kind of span, so each moment must be the self time of only one. */
static void on_leave(void *context, rr_span *span) {
    rr_range_profile *p = ((adding *)context)->profile;
    if (!rr_profile_takes(&p->options, &p->task.trace, span->track)) return;
    rr_span counted = *span;
    counted.callee_ns = span->nested_ns;
    rr_stats_leave(&p->stats, &counted);
    rr_paths_add(&p->paths, (rr_path_step){.bits = span->user}, span->end - span->start - span->away_ns, 1);
}

static waits *waits_of(adding *a, const rr_span *span) {
    stack_of_waits *stack = RR_AT(a->tracks, span->track);
    return RR_AT(*stack, span->depth);
}

static void on_wait(void *context, const rr_thread_activity *thread, rr_span *top, int64_t ns,
                    int64_t gc_ns) {
    (void)gc_ns;
    if (thread->activity != RR_ACTIVITY_GC) waits_of(context, top)->waited_ns += ns;
}

static void on_running_enter(void *context, rr_span *span) {
    adding *a = context;
    rr_activities_enter(&a->activities, span);
    *waits_of(a, span) = (waits){0};
    on_enter(a, span);
}

static void on_running_leave(void *context, rr_span *span) {
    adding *a = context;
    rr_activities_leave(&a->activities, span);
    waits own = *waits_of(a, span);
    own.waited_ns = RR_MIN(own.waited_ns, span->end - span->start - span->away_ns);
    if (span->depth) {
        waits_of(a, span - 1)->waited_ns += own.waited_ns;
        waits_of(a, span - 1)->waited_inside_ns += own.waited_ns;
    }
    rr_span running = *span;
    running.end -= span->away_ns + own.waited_ns;
    running.away_ns = 0;
    running.nested_ns -= own.waited_inside_ns;
    on_leave(a, &running);
}

static void on_running_pause(void *context, uint32_t track, int64_t time, bool paused) {
    rr_activities_pause(&((adding *)context)->activities, track, time, paused);
}

static void add_up_calls(rr_range_profile *p) {
    static const rr_visitor whole = {.enter = on_enter, .leave = on_leave},
                            running = {.enter = on_running_enter,
                                       .leave = on_running_leave,
                                       .pause = on_running_pause};
    const rr_trace *trace = &p->task.trace;
    adding a = {.profile = p};
    if (p->options.running_only) rr_activities_init(&a.activities, trace, on_wait, &a);
    rr_range_walk(&p->task, &p->range, p->options.running_only ? &running : &whole, &a);
    rr_activities_free(&a.activities);
    for (size_t i = 0; i < a.tracks.count; i++) free(a.tracks.items[i].items);
    free(a.tracks.items);
    for (uint32_t name = 0; name < p->stats.names.count; name++) {
        const rr_name_stats *stats = &p->stats.names.items[name];
        if (stats->durations.count && (stats->total_ns || !p->options.running_only) &&
            trace->names.items[name].kind != RR_KIND_STATE)
            *RR_PUSH(p->methods) = name;
    }
}

static void add_up_estimates(rr_range_profile *p) {
    p->estimates = rr_add_up_estimates(&p->task, &p->range, &p->options, &p->paths);
    for (uint32_t name = 0; name < p->task.trace.names.count; name++)
        if (p->estimates.rows[name].total.running.samples) *RR_PUSH(p->methods) = name;
}

static void run(rr_task *task) {
    rr_range_profile *p = (rr_range_profile *)task;
    p->options.source == RR_OF_CALLS ? add_up_calls(p) : add_up_estimates(p);
    if (p->paths.count && !atomic_load(&task->cancelled)) rr_paths_link(&p->paths);
}

static void release(rr_task *task) {
    rr_range_profile *p = (rr_range_profile *)task;
    rr_stats_free(&p->stats);
    rr_paths_free(&p->paths);
    free(p->range.open_tracks.items);
    free(p->estimates.rows);
    free(p->methods.items);
}

rr_range_profile *rr_range_profile_start(rr_timeline *timeline, int64_t from, int64_t to,
                                         rr_profile_options options, rr_wake wake) {
    rr_range_profile *p = rr_alloc(sizeof *p);
    p->task = (rr_task){.run = run, .release = release, .doing = "Adding up"};
    p->range = rr_range_of(timeline, from, to);
    p->options = options;
    if (options.paths) rr_paths_begin(&p->paths, timeline->fold);
    rr_task_start(&p->task, timeline->trace, wake);
    return p;
}

static int64_t estimate_of(const rr_sampled_row *row, rr_order_by column) {
    return column == RR_BY_CALLS  ? (int64_t)row->total.running.samples
           : column == RR_BY_SELF ? row->self.running.ns
                                  : row->total.running.ns;
}

int64_t rr_range_profile_figure(const rr_range_profile *profile, uint32_t name, rr_order_by column) {
    if (profile->estimates.rows) return estimate_of(&profile->estimates.rows[name], column);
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
