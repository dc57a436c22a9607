#include "work/range.h"

#include "base/map.h"
#include "timeline/cover.h"

static int by_chunk(const void *a, const void *b) {
    uint64_t left = ((const rr_open_track *)a)->chunk, right = ((const rr_open_track *)b)->chunk;
    return (left > right) - (left < right);
}

int64_t rr_range_end(const rr_range *range, const rr_trace *trace, uint32_t process) {
    return rr_still_running(trace, process) ? range->to
                                            : RR_MIN(range->to, trace->processes.items[process].end);
}

rr_range rr_range_of(rr_timeline *timeline, int64_t from, int64_t to) {
    rr_range range = {.from = from, .to = to};
    rr_tiles tiles = {0};
    rr_map seen = {0};
    /* Who sleeps into the range is known only once the timeline has come that far. */
    if (from > 0) rr_timeline_reach(timeline, from);
    for (uint32_t process = 0; from > 0 && process < timeline->trace->processes.count; process++) {
        if (rr_range_end(&range, timeline->trace, process) < from) continue;
        /* No tile is as sharp as a grain of -1, so the tree is opened down to the chunk at `from`. */
        rr_timeline_cover(timeline, process, &(rr_query){from, from, -1, from}, true, &tiles);
        for (size_t i = tiles.count; i-- > 0;) {
            const rr_tile *tile = tiles.items[i];
            for (const rr_part *part = tile->parts; tile->end < from && part < tile->parts + tile->part_count;
                 part++) {
                if (rr_map_get(&seen, part->track)) continue;
                rr_map_set(&seen, part->track, 1);
                if (part->has_open_spans && part->last_chunk >= timeline->trace->forgotten)
                    *RR_PUSH(range.open_tracks) =
                        (rr_open_track){part->last_chunk - timeline->trace->forgotten, part->track};
            }
        }
    }
    if (range.open_tracks.count)
        qsort(range.open_tracks.items, range.open_tracks.count, sizeof(rr_open_track), by_chunk);
    free(tiles.items);
    rr_map_free(&seen);
    return range;
}

typedef struct {
    size_t details_end; /* in the track's details */
    int64_t away_before;
} frame;

typedef struct {
    RR_ARRAY(rr_span) spans;
    RR_ARRAY(frame) frames;
    rr_buffer details;
    bool paused, listed;
    int64_t paused_at, away_ns;
} range_track;

typedef struct {
    enum { BEFORE, INSIDE, AFTER } phase;
    RR_ARRAY(uint32_t) tracks;
} range_process;

typedef struct {
    const rr_trace *trace;
    const rr_range *range;
    const rr_visitor *visitor;
    void *context;
    RR_ARRAY(range_track) tracks;
    range_process *processes, *process;
    bool muted;
} clipper;

static range_track *track_of(clipper *c, uint32_t track) {
    range_track *t = RR_AT(c->tracks, track);
    if (RR_UNLIKELY(!t->listed)) *RR_PUSH(c->process->tracks) = track;
    t->listed = true;
    return t;
}

static int64_t away_until(const range_track *t, int64_t time) {
    return t->away_ns + (t->paused ? time - t->paused_at : 0);
}

static size_t details_before(const range_track *t, size_t depth) {
    return depth ? t->frames.items[depth - 1].details_end : 0;
}

static rr_span *push(range_track *t, const rr_span *span) {
    size_t depth = t->frames.count = t->spans.count;
    t->details.size = details_before(t, depth);
    if (span->details.size) rr_buffer_append(&t->details, span->details.data, span->details.size);
    *RR_PUSH(t->frames) = (frame){t->details.size, away_until(t, span->start)};
    rr_span *copy = RR_PUSH(t->spans);
    *copy = (rr_span){.start = span->start,
                      .name = span->name,
                      .track = span->track,
                      .depth = (uint32_t)depth,
                      .flags = span->flags & RR_SPAN_STORED_FLAGS,
                      .details = span->details};
    return copy;
}

static void leave(clipper *c, range_track *t, int64_t time, uint32_t flags, rr_bytes details) {
    rr_span *span = &t->spans.items[--t->spans.count];
    span->end = RR_MAX(time, span->start);
    span->away_ns = away_until(t, span->end) - t->frames.items[span->depth].away_before;
    span->flags |= flags & RR_SPAN_STORED_FLAGS;
    span->details = details;
    c->visitor->leave(c->context, span);
    if (span->depth == 0) return;
    int64_t active = span->end - span->start - span->away_ns;
    span[-1].nested_ns += active;
    span[-1].callee_ns += rr_kind_is_call(c->trace->names.items[span->name].kind) ? active : span->callee_ns;
}

static void enter_open_spans(clipper *c, bool states) {
    for (size_t i = 0; i < c->process->tracks.count; i++) {
        uint32_t track = c->process->tracks.items[i];
        if (c->trace->tracks.items[track].states != states) continue;
        range_track *t = &c->tracks.items[track];
        t->away_ns = 0;
        t->paused_at = c->range->from;
        for (size_t depth = 0; depth < t->spans.count; depth++) {
            rr_span *span = &t->spans.items[depth];
            size_t skipped = details_before(t, depth), size = t->frames.items[depth].details_end - skipped;
            span->start = c->range->from;
            span->flags |= RR_SPAN_CLIPPED;
            span->details = (rr_bytes){size ? t->details.data + skipped : NULL, size};
            t->frames.items[depth].away_before = 0;
            c->visitor->enter(c->context, span);
        }
        if (t->paused && t->spans.count && c->visitor->pause)
            c->visitor->pause(c->context, track, c->range->from, true);
    }
}

/* States come last, since a reader takes the entry of a call to mean that its thread is running. */
static void open_range(clipper *c) {
    c->process->phase = INSIDE;
    enter_open_spans(c, false);
    enter_open_spans(c, true);
}

static void close_range(clipper *c, int64_t time) {
    if (c->process->phase == BEFORE) open_range(c);
    for (size_t i = 0; c->process->phase == INSIDE && i < c->process->tracks.count; i++) {
        range_track *t = &c->tracks.items[c->process->tracks.items[i]];
        while (t->spans.count) leave(c, t, time, RR_SPAN_OPEN, (rr_bytes){0});
    }
    c->process->phase = AFTER;
}

/* Moves on to an event's time. False if the event is to be ignored. */
RR_INLINE bool reach(clipper *c, int64_t time) {
    if (c->muted) return false;
    if (RR_UNLIKELY(time > c->range->to))
        close_range(c, c->range->to);
    else if (RR_UNLIKELY(c->process->phase == BEFORE && time >= c->range->from))
        open_range(c);
    return c->process->phase != AFTER;
}

static void on_enter(void *context, rr_span *span) {
    clipper *c = context;
    bool carried = span->flags & RR_SPAN_CARRIED;
    if (!reach(c, carried ? INT64_MIN : span->start)) return;
    range_track *t = track_of(c, span->track);
    if (span->depth < t->spans.count) return; /* known from an earlier chunk */
    rr_span *copy = push(t, span);
    if (c->process->phase != INSIDE) return;
    if (copy->start < c->range->from) copy->flags |= RR_SPAN_CLIPPED;
    copy->start = RR_MAX(copy->start, c->range->from);
    c->visitor->enter(c->context, copy);
}

static void on_leave(void *context, rr_span *span) {
    clipper *c = context;
    if (!reach(c, span->end)) return;
    range_track *t = track_of(c, span->track);
    if (t->spans.count == 0) return;
    size_t depth = t->spans.count - 1;
    size_t known = t->frames.items[depth].details_end - details_before(t, depth);
    rr_bytes added = {0};
    if (span->details.size > known)
        added = (rr_bytes){span->details.data + known, span->details.size - known};
    if (c->process->phase == INSIDE)
        leave(c, t, span->end, span->flags, added);
    else
        t->spans.count--;
}

static void on_instant(void *context, rr_span *span) {
    clipper *c = context;
    if (reach(c, span->start) && c->process->phase == INSIDE && c->visitor->instant)
        c->visitor->instant(c->context, span);
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    clipper *c = context;
    if (!reach(c, time)) return;
    range_track *t = track_of(c, track);
    if (t->paused == paused) return;
    t->away_ns = away_until(t, time);
    t->paused = paused;
    t->paused_at = time;
    if (c->process->phase == INSIDE && c->visitor->pause) c->visitor->pause(c->context, track, time, paused);
}

static void note_pause(void *context, uint32_t track, int64_t time, bool paused) {
    (void)time;
    rr_map_set(context, track, paused);
}

static void seed(clipper *c, rr_task *task) {
    rr_map paused = {0};
    rr_walker *walker = rr_walker_new(c->trace, &(rr_visitor){.pause = note_pause}, &paused);
    for (size_t i = 0; i < c->range->open_tracks.count; i++) {
        const rr_open_track *open = &c->range->open_tracks.items[i];
        if (i == 0 || open[-1].chunk != open->chunk) {
            rr_walker_finish(walker);
            rr_map_free(&paused);
            paused = (rr_map){0};
            if (!rr_task_walk(task, walker, open->chunk, 0, 1)) break;
        }
        c->process = &c->processes[rr_trace_thread_of(c->trace, open->track)->process];
        range_track *t = track_of(c, open->track);
        size_t depth = 0;
        const rr_span *stack = rr_walker_stack(walker, open->track, &depth);
        for (size_t level = 0; level < depth; level++) push(t, &stack[level]);
        t->paused = rr_map_get(&paused, open->track);
    }
    rr_walker_free(walker);
    rr_map_free(&paused);
}

static bool overlaps(const rr_range *range, const rr_chunk *chunk) {
    return chunk->meta.end >= range->from && chunk->meta.begin <= range->to;
}

void rr_range_walk(rr_task *task, const rr_range *range, const rr_visitor *visitor, void *context) {
    static const rr_visitor clipping = {on_enter, on_leave, on_instant, on_pause, NULL};
    const rr_trace *trace = &task->trace;
    clipper c = {.trace = trace, .range = range, .visitor = visitor, .context = context};
    c.processes = rr_alloc((trace->processes.count + 1) * sizeof *c.processes);
    seed(&c, task);

    size_t total = 0, done = 0;
    for (size_t i = 0; i < trace->chunks.count; i++) total += overlaps(range, &trace->chunks.items[i]);
    rr_walker *walker = rr_walker_new(trace, &clipping, &c);
    rr_walker_clip_at_breaks(walker);
    for (size_t i = 0; i < trace->chunks.count; i++) {
        if (!overlaps(range, &trace->chunks.items[i])) continue;
        c.process = &c.processes[trace->chunks.items[i].meta.process];
        if (!rr_task_walk(task, walker, i, ++done, total)) break;
        if (visitor->progress) visitor->progress(context, i + 1);
    }
    c.muted = true;
    rr_walker_free(walker);

    for (size_t i = 0; i < trace->processes.count; i++) {
        c.process = &c.processes[i];
        close_range(&c, rr_range_end(range, trace, (uint32_t)i));
        free(c.process->tracks.items);
    }
    for (size_t i = 0; i < c.tracks.count; i++) {
        free(c.tracks.items[i].spans.items);
        free(c.tracks.items[i].frames.items);
        rr_buffer_free(&c.tracks.items[i].details);
    }
    free(c.tracks.items);
    free(c.processes);
}
