#include "work/search.h"

#include <stdio.h>

enum { MOST_SAMPLED = 1 << 17 };

bool rr_search_matches(const char *text, const rr_name *name) {
    char *(*find)(const char *, const char *) =
        strpbrk(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") ? strstr : strcasestr;
    const char *prefix = rr_shown_prefix(name->kind);
    char label[256] = "";
    if (*prefix) snprintf(label, sizeof label, "%s%s", prefix, name->text);
    return find(name->text, text) || find(name->path, text) || find(label, text);
}

/* What the lanes do not show is left out. A rescue has the name of its raise, which is found in its place. */
static bool can_be_found(rr_kind kind) {
    const rr_kind_info *info = &rr_kinds[kind];
    return kind != RR_KIND_RESCUE &&
           (info->shape == RR_SHAPE_SPAN || info->strip != RR_STRIP_NONE || kind == RR_KIND_FRAME);
}

static int in_order(const void *a, const void *b) {
    const rr_match *left = a, *right = b;
    if (left->start != right->start) return left->start < right->start ? -1 : 1;
    if (left->track != right->track) return left->track < right->track ? -1 : 1;
    return (left->depth > right->depth) - (left->depth < right->depth);
}

static bool match_sample(rr_search *s, const rr_span *instant, rr_match *match) {
    rr_sample sample;
    if (!rr_sample_read(&s->task.trace, instant, &sample) || !s->stack_matches[sample.stack]) return false;
    for (size_t i = rr_sample_frames_outside(&s->frames, &s->task.trace, instant, sample.stack);
         i < s->frames.count; i++) {
        if (!s->name_matches[s->frames.items[i]]) continue;
        *match =
            (rr_match){instant->start, RR_SAMPLES_OF + instant->track, instant->depth, s->frames.items[i], 0};
        return true;
    }
    return false;
}

RR_INLINE bool is_match(rr_search *s, const rr_span *span, rr_match *match) {
    if (RR_LIKELY(!s->name_matches[span->name]) || span->flags & RR_SPAN_CARRIED) return false;
    *match = (rr_match){span->start, span->track, span->depth, span->name, 0};
    return s->task.trace.names.items[span->name].kind != RR_KIND_SAMPLE || match_sample(s, span, match);
}

/* False if nothing can match. Any sample can, if some stack does. */
static bool match_names(rr_search *s) {
    const rr_trace *trace = &s->task.trace;
    bool any = false, any_stack = false;
    for (size_t i = 0; i < trace->names.count; i++)
        any |= s->name_matches[i] =
            can_be_found(trace->names.items[i].kind) && rr_search_matches(s->text, &trace->names.items[i]);
    for (uint32_t stack = 1; stack <= trace->stacks.count; stack++) {
        const rr_stack_entry *top = rr_trace_stack(trace, stack);
        any_stack |= s->stack_matches[stack] =
            top && (s->name_matches[top->name] || s->stack_matches[top->caller]);
    }
    for (size_t i = 0; i < trace->names.count; i++)
        if (trace->names.items[i].kind == RR_KIND_SAMPLE) s->name_matches[i] = any_stack;
    return any;
}

static bool spaced(rr_search *s, int64_t start) {
    if (llabs(start - s->latest) < s->spacing) return false;
    s->latest = start;
    return true;
}

static void thin(rr_search *s) {
    s->spacing = s->spacing * 2 + 64;
    s->latest = -s->spacing;
    size_t kept = 0;
    for (size_t i = 0; i < s->sample.count; i++)
        if (spaced(s, s->sample.items[i].start)) s->sample.items[kept++] = s->sample.items[i];
    s->sample.count = kept;
}

static void count_match(void *context, rr_span *span) {
    rr_search *s = context;
    rr_match match;
    if (!is_match(s, span, &match)) return;
    s->count++;
    if (!spaced(s, span->start)) return;
    *RR_PUSH(s->sample) = match;
    span->user = s->sample.count;
    if (s->sample.count < MOST_SAMPLED) return;
    while (s->sample.count > MOST_SAMPLED * 3 / 4) thin(s);
}

/* Thinning the sample may have moved the span's match. */
static void time_match(void *context, rr_span *span) {
    rr_search *s = context;
    if (RR_LIKELY(!span->user) || span->user > s->sample.count) return;
    rr_match *match = &s->sample.items[span->user - 1];
    if (match->start == span->start && match->track == span->track && match->depth == span->depth)
        match->ns = span->end - span->start;
}

static void run(rr_task *task) {
    rr_search *s = (rr_search *)task;
    const rr_trace *trace = &task->trace;
    s->name_matches = rr_alloc(trace->names.count + 1);
    s->in_chunk = rr_alloc((trace->chunks.count + 1) * sizeof *s->in_chunk);
    s->stack_matches = rr_alloc(trace->stacks.count + 1);
    bool any = match_names(s);
    rr_walker *walker = rr_walker_new(
        trace, &(rr_visitor){.enter = count_match, .leave = time_match, .instant = count_match}, s);
    for (size_t i = 0; any && i < trace->chunks.count; i++) {
        uint64_t before = s->count;
        if (!rr_task_walk(task, walker, i, i, trace->chunks.count)) break;
        s->in_chunk[i] = s->count - before;
    }
    rr_walker_finish(walker);
    rr_walker_free(walker);
    if (s->sample.count && !atomic_load(&task->cancelled))
        qsort(s->sample.items, s->sample.count, sizeof(rr_match), in_order);
}

static void release(rr_task *task) {
    rr_search *s = (rr_search *)task;
    free(s->text);
    free(s->name_matches);
    free(s->stack_matches);
    free(s->frames.items);
    free(s->in_chunk);
    free(s->sample.items);
}

rr_search *rr_search_start(const rr_trace *trace, const char *text, rr_wake wake) {
    rr_search *s = rr_alloc(sizeof *s);
    s->task = (rr_task){.run = run, .release = release, .doing = "Searching"};
    s->text = rr_copy(text, strlen(text));
    rr_task_start(&s->task, trace, wake);
    return s;
}

typedef struct {
    rr_search *search;
    rr_match from, best;
    int direction;
    bool found;
    uint64_t passed; /* matches that are not beyond `from` */
} stepping;

static void consider(void *context, rr_span *span) {
    stepping *s = context;
    rr_match match;
    if (!is_match(s->search, span, &match)) return;
    if (in_order(&match, &s->from) != s->direction) {
        s->passed++;
    } else if (!s->found || in_order(&s->best, &match) == s->direction) {
        s->best = match;
        s->found = true;
    }
}

/* Reads only the chunks that can hold the match. */
static void step(stepping *s) {
    const rr_trace *trace = &s->search->task.trace;
    rr_walker *walker = rr_walker_new(trace, &(rr_visitor){.enter = consider, .instant = consider}, s);
    bool forward = s->direction > 0;
    for (size_t n = 0; n < trace->chunks.count; n++) {
        size_t i = forward ? n : trace->chunks.count - 1 - n;
        const rr_chunk_meta *meta = &trace->chunks.items[i].meta;
        if (forward ? meta->end < s->from.start : meta->begin > s->from.start)
            s->passed += s->search->in_chunk[i];
        else if (s->search->in_chunk[i] &&
                 (!s->found || (forward ? meta->begin <= s->best.start : meta->end >= s->best.start)))
            rr_walker_chunk(walker, i, &(rr_error){0});
    }
    rr_walker_free(walker);
}

uint64_t rr_search_step(rr_search *search, rr_match *match, bool forward) {
    stepping s = {.search = search, .from = *match, .direction = forward ? 1 : -1};
    step(&s);
    if (!s.found) {
        s = (stepping){.search = search, .from.start = forward ? -1 : INT64_MAX, .direction = s.direction};
        step(&s);
    }
    if (!s.found) return 0;
    *match = s.best;
    return forward ? s.passed + 1 : search->count - s.passed;
}

uint64_t rr_search_number(rr_search *search, rr_match match) {
    stepping s = {.search = search, .from = match, .direction = 1};
    step(&s);
    return s.passed;
}
