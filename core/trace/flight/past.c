#include "trace/flight/past.h"

#include "trace/flight/sample_weight.h"

/* At one time, things end from the inside out, and then others begin from the outside in. */
typedef struct {
    uint64_t time;
    int32_t rank; /* negative for an end */
    uint32_t order;
    const rr_kept *kept;
} event;

typedef struct {
    const rr_digest *digest;
    rr_period period;
    rr_replay *replay;
    rr_buffer open; /* an rr_kept for all that the digest has open */
    RR_ARRAY(event) events;
    rr_buffer details;
} past;

static void add_open(past *past, rr_kept kept, const uint8_t *details) {
    kept.end = UINT64_MAX;
    size_t size = rr_kept_size(&kept);
    rr_store_add(&(rr_store){rr_buffer_reserve(&past->open, size), 0, size}, &kept, details, NULL);
    past->open.size += size;
}

static void add_open_spans(past *past, const rr_living_fiber *fiber, bool away) {
    rr_kept kept = {.thread = fiber->thread, .fiber = fiber->number, .type = RR_KEPT_SPAN};
    rr_cursor details = rr_cursor_over((rr_bytes){fiber->details, fiber->details_size});
    for (; kept.depth < fiber->count; kept.depth++) {
        const rr_open_span *span = &fiber->spans[kept.depth];
        kept.start = (uint64_t)span->start;
        kept.name = span->key;
        kept.start_size = (uint16_t)span->details_size;
        add_open(past, kept, rr_cursor_take(&details, span->details_size).data);
    }
    if (away)
        add_open(
            past,
            (rr_kept){
                .start = fiber->away_since, .thread = kept.thread, .fiber = kept.fiber, .type = RR_KEPT_AWAY},
            NULL);
}

static void add_open_thread(past *past, const rr_living_thread *thread) {
    rr_kept life = {.start = thread->since, .thread = thread->number, .type = RR_KEPT_THREAD};
    rr_kept state = {
        .start = thread->state_since, .name = thread->state, .thread = thread->number, .type = RR_KEPT_STATE};
    life.flags = thread->started ? 0 : RR_SPAN_CLIPPED;
    if (thread->started || thread->has_state) add_open(past, life, NULL);
    if (thread->has_state) add_open(past, state, NULL);
    for (const rr_living_fiber *fiber = thread->fibers; fiber; fiber = fiber->next)
        add_open_spans(past, fiber, fiber != thread->current);
}

static int32_t rank_of(const rr_kept *kept) {
    switch (kept->type) {
    case RR_KEPT_THREAD: return 1;
    case RR_KEPT_STATE: return 2;
    case RR_KEPT_SPAN: return 3 + (int32_t)kept->depth;
    default: return 3 + RR_MAX_DEPTH;
    }
}

static void add_event(past *past, uint64_t time, int32_t rank, const rr_kept *kept) {
    event added = {time, rank, (uint32_t)past->events.count, kept};
    *RR_PUSH(past->events) = added;
}

/* With no records between the start and the digest's place, all that is open there began before. */
static bool began_before(const past *past, const rr_kept *kept) {
    return kept->start < past->period.start || (!past->digest->keeps && kept->start == past->period.start);
}

static void add_events(past *past, const rr_store *store) {
    const rr_period *period = &past->period;
    for (const rr_kept *kept = NULL; (kept = rr_store_next(store, kept));) {
        if (kept->end <= period->start) continue;
        if (kept->type == RR_KEPT_SAMPLE) {
            if (kept->end <= period->end) add_event(past, kept->end, 0, kept);
            continue;
        }
        bool own =
            kept->type == RR_KEPT_SPAN && kept->thread == period->thread && kept->fiber == period->fiber;
        if (kept->start > period->end || (own && began_before(past, kept))) continue;
        add_event(past, RR_MAX(kept->start, period->start), rank_of(kept), kept);
        if (kept->end <= period->end && kept->end != UINT64_MAX)
            add_event(past, kept->end, -rank_of(kept), kept);
    }
}

static int compare(const void *first, const void *second) {
    const event *a = first, *b = second;
    if (a->time != b->time) return a->time < b->time ? -1 : 1;
    if (a->rank != b->rank) return a->rank < b->rank ? -1 : 1;
    return a->order < b->order ? -1 : a->order > b->order;
}

static void enter_span(past *past, int64_t time, const rr_kept *kept, uint32_t flags) {
    rr_replay *replay = past->replay;
    rr_bytes details = rr_kept_start_details(kept);
    uint32_t name = rr_symbols_translate(&replay->symbols, kept->name, &details);
    rr_open_span *span = rr_stream_enter_with(&replay->stream, time, name, flags, details);
    if (kept->end != UINT64_MAX) return;
    const rr_open_span *was =
        &rr_living_find_fiber(&past->digest->living, kept->thread, kept->fiber)->spans[kept->depth];
    span->key = was->key;
    span->level = was->level;
    span->leveled = was->leveled;
    span->leaf = was->leaf;
}

static void leave_span(rr_replay *replay, int64_t time, const rr_kept *kept) {
    rr_bytes details = rr_kept_end_details(kept);
    if (details.size) rr_symbols_translate(&replay->symbols, kept->name, &details);
    if (replay->stream.stack->open.count) rr_stream_leave_with(&replay->stream, time, kept->flags, details);
}

static void add_sample(past *past, int64_t time, const rr_kept *kept) {
    rr_bytes details = rr_sample_with_weight(rr_kept_start_details(kept),
                                             RR_MIN(kept->weight_ns, (uint64_t)time), &past->details);
    uint32_t name = rr_symbols_translate(&past->replay->symbols, kept->name, &details);
    rr_stream_instant(&past->replay->stream, time, name, 0, details);
}

static void play_on_thread(rr_thread_table *table, int64_t time, const event *event, uint32_t flags) {
    const rr_kept *kept = event->kept;
    if (kept->type == RR_KEPT_THREAD && event->rank < 0)
        rr_thread_table_set_state(table, time, kept->thread, RR_STATE_EXITED);
    else if (kept->type == RR_KEPT_THREAD && !flags && !kept->flags)
        rr_thread_table_set_state(table, time, kept->thread, RR_STATE_STARTED);
    else if (!rr_thread_table_use_states(table, time, kept->thread) || kept->type == RR_KEPT_THREAD)
        return;
    else if (event->rank < 0)
        rr_thread_table_unwind(table, table->stream->stack, time, 0, 0);
    else
        rr_stream_enter_with(table->stream, time, rr_thread_table_state_name(table, kept->name), flags,
                             (rr_bytes){0});
}

static void play(past *past, const event *event) {
    const rr_kept *kept = event->kept;
    rr_replay *replay = past->replay;
    int64_t time = rr_timescale_time(past->period.scale, event->time);
    uint32_t flags = began_before(past, kept) ? RR_SPAN_CLIPPED : 0;
    if (kept->type == RR_KEPT_THREAD || kept->type == RR_KEPT_STATE) {
        play_on_thread(&replay->thread_table, time, event, flags);
    } else if (kept->type == RR_KEPT_AWAY) {
        rr_live_fiber *fiber = rr_thread_table_find(&replay->thread_table, kept->thread, kept->fiber);
        if (!fiber) return;
        rr_stream_use(&replay->stream, &fiber->stack);
        rr_stream_pause(&replay->stream, time, event->rank > 0 && fiber->stack.open.count);
    } else if (rr_thread_table_use_track(&replay->thread_table, time, kept->thread, kept->fiber)) {
        if (kept->type == RR_KEPT_SAMPLE)
            add_sample(past, time, kept);
        else if (event->rank > 0)
            enter_span(past, time, kept, flags);
        else
            leave_span(replay, time, kept);
    }
}

void rr_past_replay(const rr_digest *digest, rr_period period, rr_replay *replay) {
    past past = {digest, period, .replay = replay};
    const rr_living_thread *thread;
    for (thread = NULL; (thread = rr_living_next(&digest->living, thread));) add_open_thread(&past, thread);
    add_events(&past, &(rr_store){past.open.data, past.open.size, past.open.size});
    add_events(&past, &digest->spans.store);
    add_events(&past, &digest->samples.store);
    if (past.events.count) qsort(past.events.items, past.events.count, sizeof(event), compare);
    for (size_t at = 0; at < past.events.count; at++) play(&past, &past.events.items[at]);

    for (thread = NULL; (thread = rr_living_next(&digest->living, thread));)
        if (thread->current)
            rr_thread_table_ran_last(&replay->thread_table, thread->number, thread->current->number);
    replay->thread = digest->thread;
    replay->fiber = digest->fiber;
    rr_buffer_free(&past.open);
    rr_buffer_free(&past.details);
    free(past.events.items);
}
