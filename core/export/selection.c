#include "export/selection.h"

#include <stdio.h>

#include "base/text.h"
#include "trace/read/walker.h"

enum { MOST_LATENESS = 2000000 }; /* ns */

/* Whether a span is kept shows only at its end, so the format hears of it late: when it ends, or when
 * something inside it is kept. `announced` counts the open slices that the format has heard of. */
typedef struct {
    RR_ARRAY(rr_slice) open;
    uint32_t announced;
    bool paused;
    int64_t now;
} stack;

typedef struct {
    rr_job *job;
    const rr_format *format;
    stack *stacks;             /* by track */
    bool *wanted;              /* by thread */
    RR_ARRAY(uint32_t) frames; /* of the sample at hand, innermost first */
} selection;

static bool is_called(const rr_thread *thread, rr_bytes word) {
    char number[16];
    snprintf(number, sizeof number, "%u", thread->number);
    return rr_bytes_equal(word, rr_bytes_of(number)) ||
           (word.size && rr_bytes_equal(word, rr_bytes_of(thread->name)));
}

static bool want_thread(const rr_trace *trace, rr_bytes word, bool *wanted) {
    bool found = false;
    for (size_t at = 0; at < trace->threads.count; at++)
        if (is_called(&trace->threads.items[at], word)) found = wanted[at] = true;
    return found;
}

static bool fail_with_threads(const rr_trace *trace, rr_bytes word, rr_error *error) {
    enum { MOST_LISTED = 12 };
    rr_buffer list = {0};
    for (size_t at = 0; at < RR_MIN(trace->threads.count, MOST_LISTED); at++) {
        const rr_thread *thread = &trace->threads.items[at];
        rr_buffer_printf(&list, "%s%u", at ? ", " : "", thread->number);
        if (thread->name[0]) rr_buffer_printf(&list, " (%s)", thread->name);
    }
    rr_fail(error, "the trace has no thread \"%.*s\"; it has %s%s", (int)word.size, (const char *)word.data,
            list.size ? rr_buffer_terminated(&list) : "none",
            trace->threads.count > MOST_LISTED ? " and more" : "");
    rr_buffer_free(&list);
    return false;
}

static bool want_threads(const rr_trace *trace, const char *list, bool *wanted, rr_error *error) {
    if (!list) {
        memset(wanted, true, trace->threads.count);
        return true;
    }
    /* A name may have commas of its own. */
    if (want_thread(trace, rr_bytes_of(list), wanted)) return true;
    for (const char *at = list;; at++) {
        rr_bytes word = {(const uint8_t *)at, strcspn(at, ",")};
        if (!want_thread(trace, word, wanted)) return fail_with_threads(trace, word, error);
        at += word.size;
        if (!*at) return true;
    }
}

bool rr_selection_check(const rr_trace *trace, const rr_export_options *options, rr_error *error) {
    if (options->from > trace->duration)
        return rr_fail(error, "the trace ends at %s, before %s", rr_text_duration(trace->duration).text,
                       rr_text_duration(options->from).text);
    bool *wanted = rr_alloc(trace->threads.count);
    bool found = want_threads(trace, options->threads, wanted, error);
    free(wanted);
    return found;
}

static int64_t trim(const rr_job *job, int64_t time) {
    return RR_MIN(RR_MAX(time, job->from), job->to);
}

/* One that merely touches the range from outside is not kept. */
static bool is_kept(const rr_job *job, const rr_slice *slice, int64_t end) {
    int64_t start = slice->true_start;
    if (end - start < job->options->min_duration) return false;
    return start == end ? start >= job->from && start <= job->to : start < job->to && end > job->from;
}

static void announce_next(selection *selection, stack *stack) {
    rr_slice *slice = &stack->open.items[stack->announced++];
    if (selection->format->enter) selection->format->enter(selection->job, slice);
}

/* After damage, a chunk brings back spans that began before those that were cut: `now` keeps them in order.
 */
static void push(selection *selection, stack *stack, const rr_span *span) {
    int64_t start = stack->now = RR_MAX(span->start, stack->now);
    uint32_t depth = (uint32_t)stack->open.count;
    *RR_PUSH(stack->open) = (rr_slice){.start = trim(selection->job, start),
                                       .true_start = start,
                                       .name = span->name,
                                       .track = span->track,
                                       .depth = depth,
                                       .flags = start > span->start ? RR_SLICE_TRIMMED : 0,
                                       .details = span->details};
}

static void pop(selection *selection, stack *stack, const rr_span *span) {
    rr_slice *slice = &stack->open.items[stack->open.count - 1];
    int64_t end = stack->now = RR_MAX(span->end, stack->now);
    slice->details = span->details;
    if (stack->announced == stack->open.count || is_kept(selection->job, slice, end)) {
        while (stack->announced < stack->open.count) announce_next(selection, stack);
        slice->end = trim(selection->job, end);
        slice->flags |= span->flags;
        if (slice->start != slice->true_start || slice->end != end) slice->flags |= RR_SLICE_TRIMMED;
        if (slice->depth) slice[-1].nested_ns += slice->end - slice->start;
        selection->format->leave(selection->job, slice);
        rr_output_pass(&selection->job->out);
        stack->announced--;
    }
    stack->open.count--;
}

/* The stack of `track`, with its time away brought up to `time`, or NULL if its thread is not wanted. */
static stack *reach(selection *selection, uint32_t track, int64_t time) {
    if (!selection->wanted[selection->job->trace->tracks.items[track].thread]) return NULL;
    stack *stack = &selection->stacks[track];
    if (stack->paused && stack->open.count && time > stack->now) {
        rr_span away = {.start = stack->now, .end = time, .name = selection->job->away_name, .track = track};
        push(selection, stack, &away);
        pop(selection, stack, &away);
    }
    return stack;
}

static void on_enter(void *selection, rr_span *span) {
    stack *stack = reach(selection, span->track, span->start);
    if (stack) push(selection, stack, span);
}

static void on_leave(void *context, rr_span *span) {
    selection *selection = context;
    /* The walker has moved the details by now, and the time away may yet make a format look at them. */
    stack *stack = &selection->stacks[span->track];
    if (stack->open.count) stack->open.items[stack->open.count - 1].details = span->details;
    if (reach(selection, span->track, span->end)) pop(selection, stack, span);
}

static void close_sampled(selection *selection, stack *stack, size_t depth) {
    while (stack->open.count > depth) pop(selection, stack, &(rr_span){.end = stack->now});
}

/* Frames that a sample shares with the one before go on as one slice. Samples are taken a little late, each
 * by a different amount, so they are laid end to end: that way each keeps its weight. */
static void lay_out_sample(selection *selection, uint32_t track, const rr_sample *sample) {
    const rr_job *job = selection->job;
    stack *stack = &selection->stacks[track];
    int64_t weight = sample->end - sample->start;
    if (!stack->open.count || sample->start - stack->now > RR_MIN(weight, MOST_LATENESS)) {
        close_sampled(selection, stack, 0);
        stack->now = RR_MAX(stack->now, sample->start);
    }
    for (const rr_stack_entry *top = rr_trace_stack(job->trace, sample->stack); top;
         top = rr_trace_stack(job->trace, top->caller))
        *RR_PUSH(selection->frames) = rr_job_sampled_name(job, top->name);
    size_t shared = 0;
    for (; shared < stack->open.count && selection->frames.count; shared++, selection->frames.count--)
        if (stack->open.items[shared].name != selection->frames.items[selection->frames.count - 1]) break;
    close_sampled(selection, stack, shared);
    while (selection->frames.count)
        push(selection, stack,
             &(rr_span){.start = stack->now,
                        .name = selection->frames.items[--selection->frames.count],
                        .track = track});
    stack->now = RR_MIN(stack->now + weight, RR_MAX_TIME);
}

static void on_sample(selection *selection, const rr_span *span) {
    rr_job *job = selection->job;
    rr_sample sample;
    if (!job->has_samples || !rr_sample_read(job->trace, span, &sample)) return;
    stack *stack = reach(selection, span->track, span->start);
    if (!stack) return;
    if (!selection->format->sample) {
        lay_out_sample(selection, rr_job_sampled_track(job, span->track), &sample);
        return;
    }
    sample.start = trim(job, sample.start);
    sample.end = trim(job, sample.end);
    if (sample.end > sample.start)
        selection->format->sample(
            job, span->track, stack->open.count ? &stack->open.items[stack->open.count - 1] : NULL, &sample);
}

static void release(stack *stack) {
    free(stack->open.items);
    stack->open.items = NULL;
    stack->open.capacity = 0;
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    selection *selection = context;
    stack *stack = reach(selection, track, time);
    if (!stack) return;
    stack->paused = paused;
    stack->now = RR_MAX(time, stack->now);
    if (stack->open.count) return;
    /* Most likely the fiber is over, and a program can run millions. */
    release(stack);
    if (!selection->job->has_samples) return;
    stack = &selection->stacks[rr_job_sampled_track(selection->job, track)];
    close_sampled(selection, stack, 0);
    release(stack);
}

/* What belongs to the whole process is kept whichever threads are wanted. */
static void on_instant(void *context, rr_span *span) {
    selection *selection = context;
    rr_job *job = selection->job;
    if (rr_job_name(job, span->name)->kind == RR_KIND_SAMPLE) {
        on_sample(selection, span);
        return;
    }
    if (!selection->format->instant || span->start != trim(job, span->start)) return;
    if (rr_kind_has(rr_job_name(job, span->name)->kind, RR_TRAIT_SUMMED)) return;
    stack *stack = reach(selection, span->track, span->start);
    if (!stack && !rr_kind_has(rr_job_name(job, span->name)->kind, RR_TRAIT_PROCESS_WIDE)) return;
    while (stack && stack->announced < stack->open.count &&
           is_kept(job, &stack->open.items[stack->announced], span->start))
        announce_next(selection, stack);
    selection->format->instant(job, &(rr_slice){.start = span->start,
                                                .end = span->start,
                                                .name = span->name,
                                                .track = span->track,
                                                .depth = span->depth,
                                                .details = span->details});
    rr_output_pass(&job->out);
}

static bool on_progress(void *context, size_t done) {
    const rr_job *job = ((selection *)context)->job;
    if (job->options->progress) job->options->progress(done, job->trace->chunks.count);
    return !job->out.failure;
}

void rr_selection_walk(rr_job *job, const rr_format *format) {
    const rr_trace *trace = job->trace;
    selection selection = {job, format, rr_alloc(trace->tracks.count * sizeof(stack)),
                           .wanted = rr_alloc(trace->threads.count)};
    rr_error checked_before;
    want_threads(trace, job->options->threads, selection.wanted, &checked_before);
    rr_reading_walk(job->reading, &(rr_visitor){on_enter, on_leave, on_instant, on_pause, on_progress},
                    &selection);
    for (size_t at = 0; at < trace->tracks.count; at++) {
        close_sampled(&selection, &selection.stacks[at], 0);
        release(&selection.stacks[at]);
    }
    free(selection.frames.items);
    free(selection.stacks);
    free(selection.wanted);
}
