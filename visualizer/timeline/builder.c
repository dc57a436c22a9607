#include "timeline/builder.h"

#include <math.h>

#include "base/map.h"
#include "timeline/fold.h"
#include "timeline/sample_bars.h"
#include "wire/details.h"

enum { COARSE_BARS = 512 };

/* docs/limits.md states these. Once a tile has so many bars, its further samples get few frames. */
enum { CROWDED_TILE = 1 << 21, FRAMES_WHEN_CROWDED = 8 };

/* What the builder keeps in an rr_span's `user`. */
typedef union {
    uint64_t bits;
    struct {
        uint32_t shown; /* how many of it and its callers are not folded away */
        uint8_t rank;
        bool first, hidden, inside_library;
    };
} span_note;

/* A track's state during the walk. */
typedef struct {
    rr_part part;
    uint32_t slot;
    bool moved;    /* it has had an event */
    bool climbing; /* its last event was an entry */
    bool reached;  /* its first stack has been found */
    int quiet;     /* the grain of the longest quiet since it last reached a stack */
    int64_t paused_at;
    uint8_t pause_flags;
    bool paused;
    bool seen[RR_ROW_CALLS];
    int64_t latest[RR_ROW_CALLS];
    int64_t leaf_ns; /* in system calls and GC since its last sample */
    rr_sample_bars samples;
} lane;

typedef struct {
    rr_bar bar;
    uint32_t slot, row;
} found_bar;

struct rr_builder {
    const rr_trace *trace;
    rr_trace view; /* the trace with a single chunk, which may be a summary */
    rr_walker *walker;
    rr_folding folding;
    rr_tile_draft draft;
    RR_ARRAY(lane) lanes;
    RR_ARRAY(uint32_t) slots; /* by track: 1 + its place in `lanes` */
    rr_map other_slots;       /* the same for sampled frames and counters */
    lane *sampled;            /* the one whose samples are being turned into bars */
    rr_sample_frames frames;
    size_t names_seen;
    bool has_samples; /* or values, which an older summary lacks */
    RR_ARRAY(found_bar) found;
    RR_ARRAY(uint32_t) cursors;
    int64_t begin;
    bool finishing;
};

static RR_NOINLINE uint32_t add_lane(rr_builder *b, uint32_t track) {
    uint32_t slot = (uint32_t)b->lanes.count;
    *RR_PUSH(b->lanes) =
        (lane){.part = {.track = track, .first_time = b->begin, .last_time = b->begin}, .slot = slot};
    return slot + 1;
}

/* The first lane is RR_WHOLE_PROCESS's. */
RR_INLINE lane *lane_of(rr_builder *b, uint32_t track) {
    if (RR_UNLIKELY(!b->slots.items[track])) b->slots.items[track] = add_lane(b, track);
    return &b->lanes.items[b->slots.items[track] - 1];
}

/* This moves the lanes. */
static lane *other_lane(rr_builder *b, uint32_t part) {
    if (!rr_map_get(&b->other_slots, part)) rr_map_set(&b->other_slots, part, add_lane(b, part));
    return &b->lanes.items[rr_map_get(&b->other_slots, part) - 1];
}

RR_INLINE void note_time(lane *l, int64_t time) {
    if (RR_UNLIKELY(!l->moved)) l->part.first_time = l->part.last_time = time;
    l->moved = true;
    l->quiet = RR_MAX(l->quiet, rr_grain_of(time - l->part.last_time));
    l->part.last_time = time;
}

RR_INLINE void add_bar(rr_builder *b, lane *l, uint32_t row, rr_bar bar) {
    bar.rank = (uint8_t)RR_MAX(bar.rank, rr_grain_between(bar.start, bar.end));
    if (b->finishing) bar.flags = (uint8_t)((bar.flags & ~RR_SPAN_OPEN) | RR_BAR_GOES_ON);
    l->part.rows = RR_MAX(l->part.rows, row + 1);
    *RR_PUSH(b->found) = (found_bar){bar, l->slot, row};
}

static void add_event(rr_builder *b, lane *l, uint32_t row, const rr_span *span, int64_t end) {
    rr_bar bar = {.start = span->start, .end = end, .name = span->name, .flags = (uint8_t)span->flags};
    if (l->seen[row])
        bar.rank = (uint8_t)rr_grain_between(l->latest[row], bar.start);
    else
        bar.flags |= RR_BAR_FIRST;
    l->seen[row] = true;
    l->latest[row] = bar.start;
    add_bar(b, l, row, bar);
}

RR_INLINE uint32_t strip_of(const rr_builder *b, const rr_span *span) {
    return rr_kinds[b->trace->names.items[span->name].kind].strip;
}

static void on_enter(void *context, rr_span *span) {
    rr_builder *b = context;
    lane *l = lane_of(b, span->track);
    span_note caller = {.bits = span->depth ? span[-1].user : 0};
    span_note note = {.inside_library = caller.inside_library};
    if (b->folding.fold)
        note.hidden = rr_folding_hides(&b->folding, b->trace, span->name, &note.inside_library);
    note.shown = caller.shown + !note.hidden;
    span->user = note.bits;
    if (span->flags & RR_SPAN_CARRIED) return;
    note_time(l, span->start);
    l->climbing = true;
}

static void on_leave(void *context, rr_span *span) {
    rr_builder *b = context;
    lane *l = lane_of(b, span->track);
    span_note note = {.bits = span->user};
    if (l->climbing) {
        note.rank = (uint8_t)l->quiet;
        note.first = !l->reached;
        l->reached = true;
        l->climbing = false;
        l->quiet = 0;
    }
    if (b->finishing)
        l->part.has_open_spans = true;
    else
        note_time(l, span->end);
    if (span->depth) {
        span_note caller = {.bits = span[-1].user};
        caller.rank = RR_MAX(caller.rank, note.rank);
        caller.first |= note.first;
        span[-1].user = caller.bits;
    }
    if (note.hidden) return;
    uint8_t flags = (uint8_t)(span->flags | (note.first ? RR_BAR_FIRST : 0));
    add_bar(
        b, l, RR_ROW_CALLS + note.shown - 1,
        (rr_bar){
            .start = span->start, .end = span->end, .name = span->name, .flags = flags, .rank = note.rank});
    if (rr_kind_is_leaf(b->trace->names.items[span->name].kind))
        l->leaf_ns = RR_MIN(l->leaf_ns + span->end - span->start, RR_MAX_TIME);
    uint32_t row = strip_of(b, span);
    if (rr_row_crosses_lanes(row)) add_event(b, b->lanes.items, row, span, span->end);
}

static void add_sampled_bar(void *context, uint32_t row, rr_bar bar) {
    rr_builder *b = context;
    rr_part *part = &b->sampled->part;
    part->first_time = part->rows ? RR_MIN(part->first_time, bar.start) : bar.start;
    part->last_time = bar.end;
    add_bar(b, b->sampled, row, bar);
}

static void add_sample(rr_builder *b, lane *l, const rr_span *instant, const rr_sample *sample) {
    span_note inside = {.bits = instant->depth ? instant[-1].user : 0};
    rr_anchor anchor = {instant->depth ? instant[-1].start : 0, RR_ROW_CALLS + inside.shown,
                        l->leaf_ns > (sample->end - sample->start) / 2};
    l->leaf_ns = 0;
    size_t shown = 0;
    for (size_t i = rr_sample_frames_outside(&b->frames, b->trace, instant, sample->stack);
         i < b->frames.count; i++)
        if (!b->folding.fold ||
            !rr_folding_hides(&b->folding, b->trace, b->frames.items[i], &inside.inside_library))
            b->frames.items[shown++] = b->frames.items[i];
    if (b->found.count > CROWDED_TILE) shown = RR_MIN(shown, FRAMES_WHEN_CROWDED);
    b->sampled = other_lane(b, RR_SAMPLES_OF + instant->track);
    b->sampled->samples.done = add_sampled_bar;
    b->sampled->samples.context = b;
    rr_sample_bars_add(&b->sampled->samples, sample, anchor, b->frames.items, shown);
}

static void add_value(rr_builder *b, const rr_span *instant) {
    rr_detail value;
    if (rr_details_find(instant->details, "value", RR_DETAIL_INT, &value))
        value.real = (double)value.number;
    else if (!rr_details_find(instant->details, "value", RR_DETAIL_FLOAT, &value))
        return;
    if (fabs(value.real) < 1e38)
        add_bar(b, other_lane(b, RR_COUNTER_NAMED + instant->name), RR_ROW_VALUES,
                (rr_bar){.start = instant->start, .end = instant->start, .value = (float)value.real});
}

static void on_instant(void *context, rr_span *span) {
    rr_builder *b = context;
    lane *l = lane_of(b, span->track);
    uint32_t row = strip_of(b, span);
    rr_sample sample;
    if (row != RR_STRIP_NONE)
        add_event(b, rr_row_crosses_lanes(row) ? b->lanes.items : l, row, span, span->start);
    else if (rr_kinds[b->trace->names.items[span->name].kind].shape == RR_SHAPE_VALUE)
        add_value(b, span);
    else if (rr_sample_read(b->trace, span, &sample))
        add_sample(b, l, span, &sample);
}

/* No sampled frame goes on into the next tile. */
static void end_samples(rr_builder *b) {
    for (size_t i = 0; i < b->lanes.count; i++) {
        b->sampled = &b->lanes.items[i];
        rr_sample_bars_finish(&b->sampled->samples);
    }
}

static void end_pause(rr_builder *b, lane *l, int64_t time) {
    if (l->paused)
        add_bar(b, l, RR_ROW_PAUSES, (rr_bar){.start = l->paused_at, .end = time, .flags = l->pause_flags});
    l->paused = false;
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    rr_builder *b = context;
    lane *l = lane_of(b, track);
    end_pause(b, l, time);
    l->paused = paused;
    l->paused_at = time;
    l->pause_flags = l->moved || l->seen[RR_ROW_PAUSES] ? 0 : RR_SPAN_CARRIED;
    l->seen[RR_ROW_PAUSES] = true;
}

rr_builder *rr_builder_new(const rr_trace *trace) {
    static const rr_visitor visitor = {on_enter, on_leave, on_instant, on_pause, NULL};
    rr_builder *b = rr_alloc(sizeof *b);
    b->trace = trace;
    b->view = *trace;
    b->walker = rr_walker_new(&b->view, &visitor, b);
    return b;
}

static int by_track(const void *a, const void *b) {
    uint32_t left = ((const rr_part *)a)->track, right = ((const rr_part *)b)->track;
    return (left > right) - (left < right);
}

/* Bars were found in the order of their ends, which within a row is their order. */
static void sort_into_draft(rr_builder *b, uint64_t number) {
    rr_tile_draft *draft = &b->draft;
    uint32_t rows = 0;
    for (lane *l = b->lanes.items; l < b->lanes.items + b->lanes.count; l++) {
        l->part.first_row = rows;
        l->part.last_chunk = number;
        rows += l->part.rows;
        if (l->part.track < RR_SAMPLES_OF) b->slots.items[l->part.track] = 0;
        if (l->part.track < RR_SAMPLES_OF || l->part.rows > 0) *RR_PUSH(draft->parts) = l->part;
    }
    if (draft->parts.count > 1) qsort(draft->parts.items, draft->parts.count, sizeof(rr_part), by_track);

    RR_RESERVE(b->cursors, rows + 1);
    memset(b->cursors.items, 0, rows * sizeof(uint32_t));
    for (size_t i = 0; i < b->found.count; i++) {
        found_bar *f = &b->found.items[i];
        f->row += b->lanes.items[f->slot].part.first_row;
        b->cursors.items[f->row]++;
    }
    for (uint32_t row = 0, start = 0; row < rows; row++) {
        *RR_PUSH(draft->row_starts) = start;
        start += b->cursors.items[row];
        b->cursors.items[row] = draft->row_starts.items[row];
    }
    RR_RESERVE(draft->bars, b->found.count);
    draft->bars.count = b->found.count;
    for (size_t i = 0; i < b->found.count; i++)
        draft->bars.items[b->cursors.items[b->found.items[i].row]++] = b->found.items[i].bar;
    for (const rr_part *part = draft->parts.items; part < draft->parts.items + draft->parts.count; part++) {
        if (!rr_is_counter(part->track)) continue;
        uint32_t first = draft->row_starts.items[part->first_row];
        rr_rank_values(draft->bars.items + first, b->cursors.items[part->first_row] - first);
    }
}

static bool walk(rr_builder *b, rr_chunk chunk, uint64_t number, rr_error *problem) {
    b->view = *b->trace;
    b->view.chunks.items = &chunk;
    b->view.chunks.count = 1;
    b->lanes.count = b->found.count = b->draft.parts.count = b->draft.row_starts.count = 0;
    b->begin = chunk.meta.begin;
    RR_RESERVE(b->slots, b->trace->tracks.count);
    add_lane(b, RR_WHOLE_PROCESS);
    b->finishing = false;
    bool whole = rr_walker_chunk(b->walker, 0, problem) == RR_WALK_OK;
    end_samples(b);
    rr_map_free(&b->other_slots);
    b->other_slots = (rr_map){0};
    b->finishing = true;
    rr_walker_finish(b->walker);
    b->view.chunks.items = NULL;
    b->view.chunks.count = 0;
    for (size_t i = 0; i < b->lanes.count; i++) end_pause(b, &b->lanes.items[i], chunk.meta.end);
    sort_into_draft(b, number);
    return whole;
}

static bool summary_will_do(rr_builder *b, const rr_chunk *chunk) {
    while (b->names_seen < b->trace->names.count) {
        rr_kind kind = b->trace->names.items[b->names_seen++].kind;
        b->has_samples |= kind == RR_KIND_SAMPLE || rr_kinds[kind].shape == RR_SHAPE_VALUE;
    }
    return chunk->summary.grain && (chunk->summary.has_samples || !b->has_samples);
}

rr_tile *rr_builder_build(rr_builder *builder, const rr_tile_source *source, rr_error *problem) {
    const rr_chunk *chunk = &source->chunk;
    builder->folding.fold = source->fold;
    rr_error ignored; /* the chunk itself stands in for a damaged summary */
    if (source->coarse && summary_will_do(builder, chunk) &&
        walk(builder, rr_chunk_summary(chunk), source->number, &ignored))
        return rr_tile_pack(&builder->draft, chunk->meta.begin, chunk->meta.end, (int)chunk->summary.grain,
                            SIZE_MAX);
    walk(builder, *chunk, source->number, problem);
    return rr_tile_pack(&builder->draft, chunk->meta.begin, chunk->meta.end, 0,
                        source->coarse ? COARSE_BARS : SIZE_MAX);
}

rr_tile_draft *rr_builder_draft(rr_builder *builder) {
    return &builder->draft;
}

void rr_builder_free(rr_builder *builder) {
    rr_walker_free(builder->walker);
    rr_tile_draft_free(&builder->draft);
    rr_folding_free(&builder->folding);
    free(builder->frames.items);
    free(builder->lanes.items);
    free(builder->slots.items);
    free(builder->found.items);
    free(builder->cursors.items);
    free(builder);
}
