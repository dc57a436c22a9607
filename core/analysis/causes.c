/* At every event in its process, the time since the one before is charged to what the call's thread was
 * doing. */
#include "analysis/causes.h"

#include "analysis/holders.h"
#include "analysis/sample.h"
#include "analysis/stats.h"
#include "base/text.h"
#include "wire/details.h"

/* Past either limit, a callee counts as part of its caller. */
enum { MOST_CAUSES = 1 << 19, DEEPEST = 1000 };

/* One of the two calls. */
typedef struct {
    const rr_call *call;
    int side;
    uint32_t thread, process;
    RR_ARRAY(uint32_t) stack; /* the cause of each of its open spans; empty outside the call */
    int64_t charged_until;
    uint32_t last_charged;
    uint32_t wait; /* the cause of its longest wait since its last sample, or 0 */
    int64_t wait_ns;
    int64_t told_ns; /* since then, its own GC and stalls: a sample includes them, but they are causes of
                        their own */
    bool away;
} subject;

typedef struct {
    const rr_trace *trace;
    rr_causes *causes;
    rr_map causes_by_key;
    const bool *is_method;
    uint32_t *open; /* by track: calls of the method */
    uint64_t outermost;
    subject subjects[2];
    int running, unfinished; /* how many of the subjects are */
    rr_activities activities;
    rr_holders holders;
    rr_map held;         /* ns by cause and site */
    rr_map stack_places; /* by cause and stack: its place in the cause's list, from 1 */
} causes_walk;

static uint64_t key_of(uint32_t parent, rr_cause_type type, uint32_t name) {
    return (uint64_t)parent << 36 | (uint64_t)type << 32 | name;
}

static uint32_t cause_in(causes_walk *walk, uint32_t parent, rr_cause_type type, uint32_t name) {
    uint32_t id = (uint32_t)rr_map_get(&walk->causes_by_key, key_of(parent, type, name));
    if (id) return id;
    uint32_t depth = walk->causes->all.items[parent].depth + 1;
    id = (uint32_t)walk->causes->all.count;
    if (type == RR_CAUSE_CALLEE && (id >= MOST_CAUSES || depth > DEEPEST)) return parent;
    *RR_PUSH(walk->causes->all) = (rr_cause){.type = type, .name = name, .parent = parent, .depth = depth};
    rr_map_set(&walk->causes_by_key, key_of(parent, type, name), id);
    return id;
}

static uint32_t current_callee(const subject *subject) {
    return subject->stack.items[subject->stack.count - 1];
}

static void blame(causes_walk *walk, uint32_t id, uint32_t site, int64_t ns) {
    uint64_t key = (uint64_t)id << 32 | site;
    int64_t total = (int64_t)(rr_map_get(&walk->held, key) + (uint64_t)ns);
    rr_map_set(&walk->held, key, (uint64_t)total);
    rr_cause *cause = &walk->causes->all.items[id];
    if (total <= cause->held_ns) return;
    cause->held_ns = total;
    cause->holder = site;
}

static uint32_t behind_gvl_wait(causes_walk *walk, const subject *subject, int64_t ns) {
    const rr_activities *activities = &walk->activities;
    const rr_process_activity *process = &activities->processes[subject->process];
    rr_span *top = process->collector == RR_NOBODY ? NULL : activities->tops[process->collector];
    const rr_span *gc = rr_activities_leaf(activities, top, RR_ROLE_GC);
    uint32_t id = cause_in(walk, 0, gc ? RR_CAUSE_GC : RR_CAUSE_GVL, gc ? gc->name : 0);
    if (subject->side != RR_SLOWEST) return id;
    walk->causes->gvl_inferred |= process->inferred;
    if (gc)
        blame(walk, id, rr_holders_site(&walk->holders, walk->trace->tracks.items[gc->track].thread, top),
              ns);
    else if (process->holder != RR_NOBODY && process->holder != subject->thread)
        rr_holders_gvl(&walk->holders, process->holder, ns);
    return id;
}

static uint32_t present_cause(causes_walk *walk, const subject *subject, int64_t ns) {
    const rr_activities *activities = &walk->activities;
    uint32_t callee = current_callee(subject);
    if (subject->away) return cause_in(walk, callee, RR_CAUSE_AWAY, 0);
    rr_span *top = activities->tops[subject->call->track];
    const rr_span *gc = rr_activities_leaf(activities, top, RR_ROLE_GC);
    if (gc) return cause_in(walk, 0, RR_CAUSE_GC, gc->name);
    const rr_span *stall = rr_activities_leaf(activities, top, RR_ROLE_STALL);
    if (stall) return cause_in(walk, 0, RR_CAUSE_STALL, stall->name);
    rr_activity activity = activities->threads[subject->thread].activity;
    if (activity == RR_ACTIVITY_GVL_WAIT) return behind_gvl_wait(walk, subject, ns);
    if (activity == RR_ACTIVITY_RUNNING) return cause_in(walk, callee, RR_CAUSE_SELF, 0);
    if (rr_activities_locking(activities, rr_activities_call(activities, top)))
        return cause_in(walk, callee, RR_CAUSE_LOCK, 0);
    if (top && walk->trace->names.items[top->name].kind == RR_KIND_SYSCALL)
        return cause_in(walk, callee, RR_CAUSE_SYSCALL, top->name);
    return cause_in(walk, callee, RR_CAUSE_SUSPENDED, 0);
}

static bool watches(const causes_walk *walk, const subject *subject, uint32_t track) {
    return subject->stack.count && rr_trace_thread_of(walk->trace, track)->process == subject->process;
}

static void charge_until(causes_walk *walk, uint32_t track, int64_t time) {
    for (subject *subject = walk->subjects; subject < walk->subjects + 2; subject++) {
        if (!watches(walk, subject, track) || time <= subject->charged_until) continue;
        int64_t ns = time - subject->charged_until;
        subject->charged_until = time;
        subject->last_charged = present_cause(walk, subject, ns);
        rr_cause *cause = &walk->causes->all.items[subject->last_charged];
        cause->ns[subject->side] += ns;
        if (cause->type >= RR_CAUSE_GC &&
            walk->activities.threads[subject->thread].activity != RR_ACTIVITY_GVL_WAIT)
            subject->told_ns += ns;
        if (cause->type < RR_CAUSE_SYSCALL || cause->type > RR_CAUSE_SUSPENDED || ns <= subject->wait_ns)
            continue;
        subject->wait = subject->last_charged;
        subject->wait_ns = ns;
    }
}

static void add_stack(causes_walk *walk, const subject *subject, uint32_t id, uint32_t stack, int64_t ns) {
    rr_stack_times *stacks = &walk->causes->all.items[id].stacks;
    uint64_t key = (uint64_t)id << 32 | stack, place = rr_map_get(&walk->stack_places, key);
    if (!place) rr_map_set(&walk->stack_places, key, place = stacks->count + 1);
    rr_stack_time *time = RR_AT(*stacks, place - 1);
    time->stack = stack;
    time->count += subject->side == RR_SLOWEST;
    rr_stats_add(subject->side == RR_SLOWEST ? &time->ns : &time->usual_ns, ns);
}

/* A wait is sampled once it is over. */
static void note_sample(causes_walk *walk, subject *subject, const rr_sample *sample) {
    uint32_t id = sample->suspended && subject->wait
                      ? subject->wait
                      : cause_in(walk, current_callee(subject), RR_CAUSE_SELF, 0);
    int64_t ns = sample->end - RR_MAX(sample->start, subject->call->start) - subject->told_ns;
    add_stack(walk, subject, id, sample->stack, RR_MAX(ns, 0));
    subject->wait = 0;
    subject->wait_ns = subject->told_ns = 0;
}

static void note_beginning(causes_walk *walk, const subject *subject, const rr_span *span) {
    uint32_t id = current_callee(subject);
    rr_detail stack;
    if (id && walk->causes->all.items[id].name == span->name &&
        rr_details_find(span->details, "stack", RR_DETAIL_STACK, &stack) &&
        rr_trace_stack(walk->trace, rr_detail_stack(&stack)))
        add_stack(walk, subject, id, rr_detail_stack(&stack), span->end - span->start);
}

static void descend(causes_walk *walk, subject *subject, const rr_span *span) {
    uint32_t id = current_callee(subject);
    if (!rr_kind_is_leaf(walk->trace->names.items[span->name].kind)) {
        if (walk->is_method[span->name])
            id = 0;
        else if (walk->causes->all.items[id].name != span->name)
            id = cause_in(walk, id, RR_CAUSE_CALLEE, span->name);
        walk->causes->all.items[id].calls[subject->side] += walk->causes->all.items[id].name == span->name;
    }
    *RR_PUSH(subject->stack) = id;
}

static RR_NOINLINE void enter_closely(causes_walk *walk, rr_span *span) {
    /* The stack may have moved to make room for this span. */
    rr_activities_instant(&walk->activities, span);
    charge_until(walk, span->track, span->start);
    bool outermost = walk->is_method[span->name] && walk->open[span->track]++ == 0;
    walk->outermost += outermost;
    for (subject *subject = walk->subjects; subject < walk->subjects + 2; subject++) {
        if (!subject->call || subject->call->track != span->track) continue;
        if (subject->stack.count) {
            descend(walk, subject, span);
        } else if (outermost && walk->outermost == subject->call->number) {
            *RR_PUSH(subject->stack) = 0;
            subject->charged_until = span->start;
            walk->causes->all.items[0].calls[subject->side]++;
            walk->running++;
        }
    }
}

static void on_enter(void *context, rr_span *span) {
    causes_walk *walk = context;
    if (walk->running || walk->is_method[span->name]) enter_closely(walk, span);
    rr_activities_enter(&walk->activities, span);
}

/* A system call or GC pause has ended; if it was what the subject was last charged for, it counts there. */
static void note_leaf(causes_walk *walk, const subject *subject, const rr_span *span) {
    rr_cause *cause = &walk->causes->all.items[subject->last_charged];
    bool ours = cause->type == RR_CAUSE_GC ||
                (cause->type == RR_CAUSE_SYSCALL && span->track == subject->call->track);
    if (!ours || cause->name != span->name) return;
    cause->calls[subject->side]++;
    if (subject->side != RR_SLOWEST || span->end - span->start <= cause->longest_ns) return;
    cause->longest_ns = span->end - span->start;
    cause->details.size = 0;
    rr_buffer_append(&cause->details, span->details.data, span->details.size);
}

static bool is_monitor(const causes_walk *walk, const rr_span *span) {
    return rr_starts_with(walk->trace->names.items[span->name].text, "Monitor");
}

/* Whoever holds the lock that the slowest call waits for must release it before that wait ends. Of those that
 * release a lock in that time, the one that held it for most of the wait is taken to be the holder. */
static void note_release(causes_walk *walk, const subject *subject, rr_span *span) {
    int64_t taken_at = rr_holders_released(&walk->holders, span);
    if (taken_at < 0 || span->track == subject->call->track) return;
    const rr_span *waiter =
        rr_activities_call(&walk->activities, walk->activities.tops[subject->call->track]);
    if (!rr_activities_locking(&walk->activities, waiter) ||
        is_monitor(walk, waiter) != is_monitor(walk, span))
        return;
    uint32_t id =
        (uint32_t)rr_map_get(&walk->causes_by_key, key_of(current_callee(subject), RR_CAUSE_LOCK, 0));
    if (!id) return;
    uint32_t site = rr_holders_site(&walk->holders, walk->trace->tracks.items[span->track].thread,
                                    span->depth ? span - 1 : NULL);
    blame(walk, id, site, span->end - RR_MAX(taken_at, waiter->start));
}

static RR_NOINLINE void leave_closely(causes_walk *walk, rr_span *span) {
    charge_until(walk, span->track, span->end);
    rr_activities_leave(&walk->activities, span);
    for (subject *subject = walk->subjects; subject < walk->subjects + 2; subject++) {
        if (!watches(walk, subject, span->track)) continue;
        note_leaf(walk, subject, span);
        if (subject->side == RR_SLOWEST) note_release(walk, subject, span);
        if (subject->call->track != span->track) continue;
        note_beginning(walk, subject, span);
        if (--subject->stack.count) continue;
        walk->running--;
        walk->unfinished--;
    }
}

static void on_leave(void *context, rr_span *span) {
    causes_walk *walk = context;
    if (walk->is_method[span->name]) walk->open[span->track]--;
    if (walk->running)
        leave_closely(walk, span);
    else
        rr_activities_leave(&walk->activities, span);
}

static void on_instant(void *context, rr_span *span) {
    causes_walk *walk = context;
    rr_activities_instant(&walk->activities, span);
    rr_sample sample;
    if (!walk->running || !rr_sample_read(walk->trace, span, &sample)) return;
    charge_until(walk, span->track, span->start);
    for (subject *subject = walk->subjects; subject < walk->subjects + 2; subject++)
        if (subject->stack.count && subject->call->track == span->track) note_sample(walk, subject, &sample);
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    causes_walk *walk = context;
    charge_until(walk, track, time);
    for (subject *subject = walk->subjects; subject < walk->subjects + 2; subject++)
        if (subject->stack.count && subject->call->track == track) subject->away = paused;
    rr_activities_pause(&walk->activities, track, time, paused);
}

static void on_wait(void *context, const rr_thread_activity *thread, rr_span *top, int64_t ns,
                    int64_t gc_ns) {
    (void)gc_ns;
    causes_walk *walk = context;
    const rr_span *call = rr_activities_call(&walk->activities, top);
    if (walk->running && thread->activity == RR_ACTIVITY_BLOCKED &&
        rr_activities_locking(&walk->activities, call))
        rr_holders_waited(&walk->holders, call, thread->since + ns);
}

static bool on_progress(void *context, size_t chunks_done) {
    (void)chunks_done;
    return ((causes_walk *)context)->unfinished > 0;
}

static void name_holders(causes_walk *walk) {
    for (size_t at = 0; at < walk->causes->all.count; at++) {
        rr_cause *cause = &walk->causes->all.items[at];
        int64_t waited = cause->ns[RR_SLOWEST];
        if (cause->type == RR_CAUSE_GVL) cause->holder = rr_holders_busiest(&walk->holders, &cause->held_ns);
        cause->held_ns = RR_MIN(cause->held_ns, waited);
        /* A brief release says little about whose lock it was, and a brief pause little about whose GC. */
        if (cause->holder && (cause->type == RR_CAUSE_GVL || cause->held_ns >= waited / 4))
            cause->held_by = rr_holders_describe(&walk->holders, cause->holder);
    }
}

typedef struct {
    int64_t extra_ns;
    uint32_t id;
} ranked;

static int smallest_first(const void *left, const void *right) {
    const ranked *a = left, *b = right;
    if (a->extra_ns != b->extra_ns) return a->extra_ns < b->extra_ns ? -1 : 1;
    return (a->id < b->id) - (a->id > b->id);
}

static void sum_and_link(rr_causes *causes) {
    rr_cause *all = causes->all.items;
    ranked *order = rr_alloc(causes->all.count * sizeof *order);
    /* A cause always comes after its parent. */
    for (uint32_t id = (uint32_t)causes->all.count - 1; id; id--) {
        all[all[id].parent].ns[RR_SLOWEST] += all[id].ns[RR_SLOWEST];
        all[all[id].parent].ns[RR_MEDIAN] += all[id].ns[RR_MEDIAN];
        order[id - 1] = (ranked){rr_cause_extra_ns(&all[id]), id};
    }
    qsort(order, causes->all.count - 1, sizeof *order, smallest_first);
    for (size_t at = 0; at + 1 < causes->all.count; at++) {
        rr_cause *cause = &all[order[at].id];
        cause->next = all[cause->parent].first_inside;
        all[cause->parent].first_inside = order[at].id;
    }
    free(order);
}

void rr_causes_collect(rr_causes *causes, rr_reading *reading, const bool *is_method, const rr_call *slowest,
                       const rr_call *median) {
    const rr_trace *trace = reading->trace;
    *causes = (rr_causes){0};
    RR_PUSH(causes->all)->name = slowest->name;
    causes_walk walk = {.trace = trace,
                        .causes = causes,
                        .is_method = is_method,
                        .open = rr_alloc(trace->tracks.count * sizeof *walk.open),
                        .holders.activities = &walk.activities};
    const rr_call *calls[] = {slowest, median};
    for (int side = 0; side < 2 && calls[side]; side++, walk.unfinished++)
        walk.subjects[side] = (subject){.call = calls[side],
                                        .side = side,
                                        .thread = trace->tracks.items[calls[side]->track].thread,
                                        .process = rr_trace_thread_of(trace, calls[side]->track)->process};
    rr_activities_init(&walk.activities, trace, on_wait, &walk);
    rr_reading_walk(reading,
                    &(rr_visitor){.enter = on_enter,
                                  .leave = on_leave,
                                  .instant = on_instant,
                                  .pause = on_pause,
                                  .progress = on_progress},
                    &walk);
    name_holders(&walk);
    sum_and_link(causes);

    for (int side = 0; side < 2; side++) free(walk.subjects[side].stack.items);
    rr_activities_free(&walk.activities);
    rr_holders_free(&walk.holders);
    rr_map_free(&walk.causes_by_key);
    rr_map_free(&walk.held);
    rr_map_free(&walk.stack_places);
    free(walk.open);
}

int64_t rr_causes_growth_ns(const rr_causes *causes) {
    int64_t growth = 0;
    for (uint32_t id = causes->all.items[0].first_inside; id; id = causes->all.items[id].next)
        growth += RR_MAX(rr_cause_extra_ns(&causes->all.items[id]), 0);
    return growth;
}

rr_hotspots rr_causes_sampled(const rr_causes *causes, const rr_frames *frames, const rr_cause *cause) {
    if (cause->type != RR_CAUSE_CALLEE)
        return rr_hotspots_of(frames, cause->stacks.items, cause->stacks.count);
    rr_stack_times times = {0};
    bool *inside = rr_alloc(causes->all.count);
    size_t first = (size_t)(cause - causes->all.items);
    for (size_t id = first; id < causes->all.count; id++) {
        const rr_cause *next = &causes->all.items[id];
        inside[id] = id == first || inside[next->parent];
        for (size_t at = 0; inside[id] && next->type == RR_CAUSE_SELF && at < next->stacks.count; at++)
            *RR_PUSH(times) = next->stacks.items[at];
    }
    rr_hotspots hotspots = rr_hotspots_of(frames, times.items, times.count);
    free(inside);
    free(times.items);
    return hotspots;
}

rr_hotspots rr_causes_begun_at(const rr_frames *frames, const rr_cause *cause) {
    rr_stack_times times = {0};
    for (size_t at = 0; cause->type == RR_CAUSE_CALLEE && at < cause->stacks.count; at++)
        if (rr_frames_own_part(frames, cause->stacks.items[at].stack))
            *RR_PUSH(times) = cause->stacks.items[at];
    rr_hotspots hotspots = rr_hotspots_of(frames, times.items, times.count);
    free(times.items);
    return hotspots;
}

void rr_causes_free(rr_causes *causes) {
    for (size_t at = 0; at < causes->all.count; at++) {
        rr_buffer_free(&causes->all.items[at].details);
        free(causes->all.items[at].held_by);
        free(causes->all.items[at].stacks.items);
    }
    free(causes->all.items);
    *causes = (rr_causes){0};
}
