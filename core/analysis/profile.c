/* Most calls never wait, so they carry nothing. A wait is charged to the innermost span, in a split that
 * hangs from its `user` field, and passes to the parent when the span ends. */
#include "analysis/profile.h"

typedef struct {
    rr_profile profile;
    rr_activities activities;
    const uint32_t *groups;
} profile_walk;

static rr_split *split_of(const rr_span *span) {
    return (rr_split *)(uintptr_t)span->user; /* NOLINT(performance-no-int-to-ptr) */
}

static void on_wait(void *context, const rr_thread_activity *thread, rr_span *top, int64_t ns,
                    int64_t gc_ns) {
    profile_walk *walk = context;
    if (!top->user) top->user = (uintptr_t)rr_alloc(sizeof(rr_split));
    split_of(top)->ns[thread->activity] += ns - gc_ns;
    split_of(top)->ns[RR_ACTIVITY_GC] += gc_ns;
    if (thread->activity != RR_ACTIVITY_GVL_WAIT) return;
    uint32_t process = rr_trace_thread_of(walk->activities.trace, top->track)->process;
    walk->profile.gvl_inferred |= walk->activities.processes[process].inferred;
}

static void keep_slowest(rr_split *kept, const rr_span *span) {
    *kept = span->user ? *split_of(span) : (rr_split){0};
    kept->away_ns = span->away_ns;
    int64_t running = span->end - span->start - span->away_ns;
    for (size_t at = 0; at < RR_ACTIVITIES; at++) running -= kept->ns[at];
    kept->ns[RR_ACTIVITY_RUNNING] = RR_MAX(running, 0);
}

static void pass_to_parent(rr_span *span) {
    if (span->depth && !span[-1].user) {
        span[-1].user = span->user;
        return;
    }
    for (size_t at = 0; span->depth && at < RR_ACTIVITIES; at++)
        split_of(span - 1)->ns[at] += split_of(span)->ns[at];
    free(split_of(span));
}

static RR_NOINLINE void enter_any(profile_walk *walk, rr_span *span) {
    rr_activities_enter(&walk->activities, span);
    rr_stats_enter(&walk->profile.stats, span);
}

static RR_NOINLINE void leave_any(profile_walk *walk, rr_span *span) {
    rr_activities_leave(&walk->activities, span);
    if (span->end - span->start >= walk->profile.stats.names.items[span->name].durations.max)
        keep_slowest(&walk->profile.slowest[span->name], span);
    if (span->flags) rr_caveats_span(&walk->profile.caveats, walk->activities.trace, span);
    if (span->user) pass_to_parent(span);
    rr_stats_leave(&walk->profile.stats, span);
}

/* These two run for every event. Their usual paths call nothing, so they save no registers. */
static void on_enter(void *context, rr_span *span) {
    profile_walk *walk = context;
    if (rr_activities_quiet(&walk->activities, span) && rr_stats_enter_usual(&walk->profile.stats, span))
        walk->activities.tops[span->track] = span;
    else
        enter_any(walk, span);
}

static void on_leave(void *context, rr_span *span) {
    profile_walk *walk = context;
    if (rr_activities_quiet(&walk->activities, span) && !(span->user | span->flags) &&
        rr_stats_leave_usual(&walk->profile.stats, span))
        walk->activities.tops[span->track] = span->depth ? span - 1 : NULL;
    else
        leave_any(walk, span);
}

static void on_enter_grouped(void *context, rr_span *span) {
    profile_walk *walk = context;
    on_enter(walk, span);
    rr_stats_enter_as(&walk->profile.groups, span, walk->groups[span->name]);
}

static void on_leave_grouped(void *context, rr_span *span) {
    profile_walk *walk = context;
    on_leave(walk, span);
    rr_stats_leave_as(&walk->profile.groups, span, walk->groups[span->name]);
}

static void on_instant(void *context, rr_span *span) {
    profile_walk *walk = context;
    rr_activities_instant(&walk->activities, span);
    rr_sampled_add(&walk->profile.sampled, walk->activities.trace, span);
    rr_caveats_instant(&walk->profile.caveats, walk->activities.trace, span);
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    rr_activities_pause(&((profile_walk *)context)->activities, track, time, paused);
}

void rr_profile_collect(rr_profile *profile, rr_reading *reading, const uint32_t *groups) {
    const rr_trace *trace = reading->trace;
    profile_walk walk = {.profile.slowest = rr_alloc(trace->names.count * sizeof(rr_split)),
                         .groups = groups};
    (void)RR_AT(walk.profile.stats.names, trace->names.count);
    rr_activities_init(&walk.activities, trace, on_wait, &walk);
    rr_visitor visitor = {.enter = groups ? on_enter_grouped : on_enter,
                          .leave = groups ? on_leave_grouped : on_leave,
                          .instant = on_instant,
                          .pause = on_pause};
    rr_reading_walk(reading, &visitor, &walk);
    rr_activities_free(&walk.activities);
    *profile = walk.profile;
}

void rr_profile_free(rr_profile *profile) {
    rr_stats_free(&profile->stats);
    rr_stats_free(&profile->groups);
    rr_sampled_free(&profile->sampled);
    rr_caveats_free(&profile->caveats);
    free(profile->slowest);
}
