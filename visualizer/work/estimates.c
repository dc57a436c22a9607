#include "work/estimates.h"

#include "analysis/allocation.h"
#include "analysis/stats.h"

typedef struct {
    const rr_trace *trace;
    const rr_range *range;
    const rr_profile_options *options;
    rr_sampled sums;
    bool exact;
} summing;

static void add(summing *s, uint32_t stack, rr_estimate more) {
    rr_estimate *sum = &RR_AT(s->sums.stacks, stack)->running;
    sum->samples += more.samples;
    rr_stats_add(&sum->ns, more.ns);
}

static void on_sample(void *context, rr_span *instant) {
    summing *s = context;
    rr_sample sample;
    if (!rr_profile_takes(s->options, s->trace, instant->track) ||
        !rr_sample_read(s->trace, instant, &sample))
        return;
    int64_t inside = RR_MIN(sample.end, s->range->to) - RR_MAX(sample.start, s->range->from);
    if (inside > 0 && !(sample.suspended && s->options->running_only))
        add(s, sample.stack, (rr_estimate){1, inside});
}

static void on_allocation(void *context, rr_span *instant) {
    summing *s = context;
    rr_allocation allocation;
    if (instant->start < s->range->from || instant->start > s->range->to ||
        !rr_profile_takes(s->options, s->trace, instant->track) ||
        !rr_allocation_read(s->trace, instant, RR_KIND_ALLOCATION, &allocation) ||
        !rr_trace_stack(s->trace, allocation.stack))
        return;
    s->exact &= allocation.weight == 1;
    add(s, allocation.stack, (rr_estimate){allocation.objects, (int64_t)allocation.bytes});
}

/* A wait is sampled when it ends, which may be long after the range. */
static void walk(summing *s, rr_task *task) {
    bool samples = s->options->source == RR_OF_SAMPLES;
    s->exact = !samples;
    rr_walker *walker =
        rr_walker_new(&task->trace, &(rr_visitor){.instant = samples ? on_sample : on_allocation}, s);
    for (size_t i = 0, count = task->trace.chunks.count; i < count; i++)
        if (task->trace.chunks.items[i].meta.end >= s->range->from &&
            (samples || task->trace.chunks.items[i].meta.begin <= s->range->to) &&
            !rr_task_walk(task, walker, i, i, count))
            break;
    rr_walker_free(walker);
}

/* By name: the frame whose row it counts in. */
static uint32_t *rows_of_frames(const rr_trace *trace) {
    rr_frames frames = rr_frames_of(trace, NULL);
    uint32_t *rows = rr_copy(frames.methods, trace->names.count * sizeof *rows);
    rr_own_code *own = NULL;
    for (uint32_t name = 0; name < trace->names.count; name++)
        if (rows[name] != RR_NO_FRAME && rr_is_known_by_line(&own, trace, name)) rows[name] = name;
    rr_own_code_free(own);
    rr_frames_free(&frames);
    return rows;
}

/* A caller has a lower number than its callees. This turns each stack's sum into that of its whole branch. */
static void add_paths(summing *s, const uint32_t *rows, rr_paths *paths) {
    const rr_trace *trace = s->trace;
    size_t count = s->sums.stacks.count;
    for (uint32_t stack = (uint32_t)count; stack-- > 0;)
        if (rr_trace_stack(trace, stack))
            add(s, rr_trace_stack(trace, stack)->caller, s->sums.stacks.items[stack].running);
    rr_path_step *steps = rr_alloc((count + 1) * sizeof *steps);
    for (uint32_t stack = 1; stack < count; stack++) {
        const rr_stack_entry *top = rr_trace_stack(trace, stack);
        rr_estimate sum = s->sums.stacks.items[stack].running;
        if (!top || !sum.samples) continue;
        steps[stack] = rr_paths_step(paths, trace, steps[top->caller], rows[top->name]);
        rr_paths_add(paths, steps[stack], sum.ns, sum.samples);
    }
    free(steps);
}

rr_estimates rr_add_up_estimates(rr_task *task, const rr_range *range, const rr_profile_options *options,
                                 rr_paths *paths) {
    summing s = {.trace = &task->trace, .range = range, .options = options};
    walk(&s, task);
    uint32_t *rows = rows_of_frames(s.trace);
    rr_estimates estimates = {rr_sampled_groups(&s.sums, s.trace, rows), s.exact};
    if (paths->count) add_paths(&s, rows, paths);
    free(rows);
    rr_sampled_free(&s.sums);
    return estimates;
}
