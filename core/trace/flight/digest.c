#include "trace/flight/digest.h"

#include "trace/flight/sample_weight.h"
#include "trace/ingest/pairing.h"

enum { LEAST_STORE = 64 << 10, MOST_FOR_SPANS = 2 << 20, MOST_FOR_SAMPLES = 1 << 20, STORE_SHARE = 16 };

/* With a size of 0, it keeps nothing. */
static rr_digest *create(size_t for_spans, size_t for_samples) {
    rr_pool pool = {0};
    rr_digest *digest = rr_pool_take(&pool, sizeof *digest);
    if (!digest) return NULL;
    digest->pool = pool;
    digest->living.pool = &digest->pool;
    digest->spans.shortest = UINT64_MAX;
    digest->keeps = for_spans != 0;
    if (!digest->keeps || (rr_store_init(&digest->spans.store, &digest->pool, for_spans) &&
                           rr_store_init(&digest->samples.store, &digest->pool, for_samples)))
        return digest;
    rr_digest_free(digest);
    return NULL;
}

rr_digest *rr_digest_new(const rr_region *region) {
    size_t share =
        RR_MAX((region->sizes.calls + region->sizes.side) * sizeof(rr_record) / STORE_SHARE, LEAST_STORE);
    rr_digest *digest = create(RR_MIN(share, MOST_FOR_SPANS), RR_MIN(share, MOST_FOR_SAMPLES));
    if (!digest) return NULL;
    digest->time.latest = region->header->origin.ticks;
    digest->clock = region->header->clock == RR_CLOCK_COUNTER ? RR_CLOCK_COUNTER : RR_CLOCK_MONOTONIC;
    return digest;
}

static bool reserve_kinds(rr_digest *digest, size_t count) {
    if (count <= digest->kinds_capacity) return true;
    uint8_t *moved = rr_pool_grow(&digest->pool, digest->kinds, &digest->kinds_capacity, count);
    if (moved) digest->kinds = moved;
    return moved != NULL;
}

rr_digest *rr_digest_copy(const rr_digest *from, uint64_t since) {
    rr_digest *to =
        create(since == UINT64_MAX ? 0 : from->spans.store.capacity, from->samples.store.capacity);
    if (!to || !reserve_kinds(to, from->kind_count) || !rr_living_copy(&to->living, &from->living)) {
        rr_digest_free(to);
        return NULL;
    }
    to->place = from->place;
    to->thread = from->thread;
    to->fiber = from->fiber;
    to->time = from->time;
    to->clock = from->clock;
    to->damaged_until = from->damaged_until;
    to->log = from->log;
    to->kind_count = from->kind_count;
    if (to->kind_count) memcpy(to->kinds, from->kinds, to->kind_count);
    if (to->keeps) {
        rr_long_spans_copy(&to->spans, &from->spans, since);
        rr_old_samples_copy(&to->samples, &from->samples, since);
    }
    return to;
}

void rr_digest_free(rr_digest *digest) {
    if (digest) rr_pool_free(digest->pool);
}

static uint64_t now_of(const rr_digest *digest) {
    return rr_steady_now(&digest->time);
}

static void note_damage(rr_digest *digest) {
    digest->damaged_until = now_of(digest);
}

/* Names' ids come in order, from 1. */
static void read_log(rr_digest *digest, const rr_region *region) {
    uint64_t size = atomic_load_explicit(&region->header->log_size, memory_order_acquire);
    if (size <= digest->log || size > region->sizes.log) return;
    rr_cursor cursor = rr_cursor_over((rr_bytes){region->log + digest->log, size - digest->log});
    digest->log = size;
    for (rr_log_entry entry; rr_region_next_entry(&cursor, &entry);) {
        if (entry.type != RR_LOG_NAME || entry.id > digest->kind_count + 1 || entry.id >= RR_MAX_NAMES ||
            !reserve_kinds(digest, entry.id + 1))
            continue;
        while (digest->kind_count <= entry.id) digest->kinds[digest->kind_count++] = RR_KIND_CALL;
        rr_cursor fields = rr_cursor_over(entry.fields);
        digest->kinds[entry.id] = (uint8_t)rr_cursor_below(&fields, RR_KIND_COUNT);
    }
}

RR_INLINE bool is_long(const rr_digest *digest, uint64_t start) {
    return RR_UNLIKELY(now_of(digest) - start >= digest->spans.shortest);
}

/* For what ends now and has no details. */
static void keep_if_long(rr_digest *digest, rr_kept kept) {
    kept.end = now_of(digest);
    if (digest->keeps && is_long(digest, kept.start)) rr_long_spans_add(&digest->spans, &kept, NULL, NULL);
}

static void pop(rr_digest *digest, rr_living_fiber *fiber, uint8_t flags, rr_bytes details) {
    const rr_open_span *span = &fiber->spans[--fiber->count];
    fiber->details_size -= span->details_size;
    if (!is_long(digest, (uint64_t)span->start) || !digest->keeps) return;
    rr_kept kept = {.start = (uint64_t)span->start,
                    .end = now_of(digest),
                    .name = span->key,
                    .thread = fiber->thread,
                    .fiber = fiber->number,
                    .depth = (uint32_t)fiber->count,
                    .start_size = (uint16_t)span->details_size,
                    .end_size = (uint16_t)details.size,
                    .type = RR_KEPT_SPAN,
                    .flags = flags};
    rr_long_spans_add(&digest->spans, &kept, kept.start_size ? fiber->details + fiber->details_size : NULL,
                      details.data);
}

RR_INLINE void unwind(rr_digest *digest, rr_living_fiber *fiber, size_t kept, uint8_t flags) {
    while (RR_UNLIKELY(fiber->count > kept)) pop(digest, fiber, flags, (rr_bytes){0});
}

static void push(rr_digest *digest, rr_living_fiber *fiber, rr_open_span span, rr_bytes details) {
    span.start = (int64_t)now_of(digest);
    if (!rr_living_push(&digest->living, fiber, span, details)) note_damage(digest);
}

static void enter(rr_digest *digest, rr_living_fiber *fiber, uint32_t name, bool leaf, rr_bytes details) {
    unwind(digest, fiber, rr_kept_by_enter(fiber->spans, fiber->count, leaf), RR_SPAN_CUT);
    rr_open_span span = {.key = name, .leaf = leaf};
    if (fiber->count) rr_inherit_level(&span, &fiber->spans[fiber->count - 1]);
    push(digest, fiber, span, details);
}

static void leave(rr_digest *digest, rr_living_fiber *fiber, rr_pairing pairing, rr_bytes details) {
    unwind(digest, fiber, pairing.kept, RR_SPAN_CUT);
    if (pairing.ends) pop(digest, fiber, 0, details);
}

static void come_back(rr_digest *digest, const rr_living_fiber *fiber) {
    if (fiber->count)
        keep_if_long(digest, (rr_kept){.start = fiber->away_since,
                                       .thread = fiber->thread,
                                       .fiber = fiber->number,
                                       .type = RR_KEPT_AWAY});
}

/* Makes a fiber its thread's running one. Fiber 0 is whichever ran last. */
static rr_living_fiber *use(rr_digest *digest, uint32_t thread_number, uint32_t number) {
    rr_living_thread *thread = rr_living_reach_thread(&digest->living, thread_number, now_of(digest));
    rr_living_fiber *fiber = thread ? thread->current : NULL;
    if (RR_LIKELY(fiber && (!number || number == fiber->number))) return fiber;
    if (fiber) fiber->away_since = now_of(digest);
    if (fiber && !fiber->count) rr_living_remove_fiber(&digest->living, thread, fiber);
    fiber = thread ? thread->current = rr_living_reach_fiber(&digest->living, thread, number) : NULL;
    if (fiber)
        come_back(digest, fiber);
    else
        note_damage(digest);
    return fiber;
}

static void end_state(rr_digest *digest, const rr_living_thread *thread) {
    if (thread->has_state)
        keep_if_long(digest, (rr_kept){.start = thread->state_since,
                                       .name = thread->state,
                                       .thread = thread->number,
                                       .type = RR_KEPT_STATE});
}

static void change_state(rr_digest *digest, rr_living_thread *thread, rr_thread_state state) {
    if (thread->has_state && thread->state == state) return;
    end_state(digest, thread);
    thread->has_state = true;
    thread->state = state;
    thread->state_since = now_of(digest);
}

static void end_fiber(rr_digest *digest, rr_living_thread *thread, rr_living_fiber *fiber, uint8_t flags) {
    if (fiber != thread->current) come_back(digest, fiber);
    unwind(digest, fiber, 0, flags);
    rr_living_remove_fiber(&digest->living, thread, fiber);
}

static void set_state(rr_digest *digest, uint32_t number, rr_thread_state state) {
    rr_living_thread *thread = rr_living_reach_thread(&digest->living, number, now_of(digest));
    if (!thread) {
        note_damage(digest);
    } else if (state == RR_STATE_STARTED) {
        thread->started = true;
    } else if (state == RR_STATE_EXITED) {
        while (thread->fibers) end_fiber(digest, thread, thread->fibers, RR_SPAN_OPEN);
        end_state(digest, thread);
        keep_if_long(digest, (rr_kept){.start = thread->since,
                                       .thread = number,
                                       .type = RR_KEPT_THREAD,
                                       .flags = thread->started ? 0 : RR_SPAN_CLIPPED});
        rr_living_remove_thread(&digest->living, thread, true);
    } else {
        change_state(digest, thread, state);
    }
}

/* A thread holds on to its running fiber. So if that is collected, the thread has ended, reported or not. */
static void collect_fiber(rr_digest *digest, uint32_t thread_number, uint32_t number) {
    rr_living_fiber *fiber = rr_living_find_fiber(&digest->living, thread_number, number);
    if (!fiber) return;
    rr_living_thread *thread = rr_living_find_thread(&digest->living, thread_number);
    end_fiber(digest, thread, fiber, RR_SPAN_OPEN);
    if (thread->fibers) return;
    end_state(digest, thread);
    rr_living_remove_thread(&digest->living, thread, false);
}

static void keep_sample(rr_digest *digest, const rr_living_fiber *fiber, const rr_message *message) {
    rr_sample_weight weight = rr_sample_weight_of(message->details);
    rr_kept kept = {.weight_ns = weight.ns,
                    .end = now_of(digest),
                    .name = message->name,
                    .thread = fiber->thread,
                    .fiber = fiber->number,
                    .start_size = (uint16_t)message->details.size,
                    .type = RR_KEPT_SAMPLE,
                    .suspended = weight.suspended};
    rr_old_samples_add(&digest->samples, &kept, message->details.data, digest->present,
                       rr_clock_rough_rate(digest->clock));
}

static void span_message(rr_digest *digest, const rr_message *message) {
    rr_kind kind = rr_digest_kind(digest, message->name);
    if (rr_kind_has(kind, RR_TRAIT_PROCESS_WIDE)) return;
    rr_living_fiber *fiber = use(digest, message->thread, message->fiber);
    if (!fiber) return;
    bool leaf = rr_kind_is_leaf(kind);
    if (message->type == RR_RECORD_ENTER)
        enter(digest, fiber, message->name, leaf, message->details);
    else if (message->type == RR_RECORD_LEAVE)
        leave(digest, fiber, rr_pair_leave(fiber->spans, fiber->count, message->name, leaf),
              message->details);
    else if (kind == RR_KIND_SAMPLE && digest->keeps)
        keep_sample(digest, fiber, message);
}

bool rr_digest_is_posthumous(const rr_digest *digest, const rr_message *message) {
    return RR_UNLIKELY(rr_living_has_exited(&digest->living, message->thread)) &&
           (message->type == RR_RECORD_STATE || rr_kind_is_leaf(rr_digest_kind(digest, message->name)));
}

static void take_time(rr_digest *digest, uint64_t ticks) {
    rr_steady_take(&digest->time, (rr_steady_reading){ticks, digest->place.calls + digest->place.side});
}

static void take_message(rr_digest *digest, const rr_message *message) {
    take_time(digest, message->ticks);
    digest->place.side += rr_message_records(message->details.size);
    if (rr_digest_is_posthumous(digest, message)) return;
    if (message->type == RR_RECORD_STATE) {
        if (message->name <= RR_STATE_EXITED) set_state(digest, message->thread, message->name);
    } else if (message->type == RR_RECORD_FIBER) {
        use(digest, message->thread, message->fiber);
    } else if (message->type == RR_RECORD_FIBER_END) {
        collect_fiber(digest, message->thread, message->fiber);
    } else {
        span_message(digest, message);
    }
}

/* Whether a CALL's own RETURN comes next, and soon. About half of all calls have no callee. */
RR_INLINE bool ends_at_once(rr_record call, rr_record next, uint64_t shortest) {
    return next.word == ((call.word & ~(uint64_t)UINT8_MAX) | RR_RECORD_RETURN) &&
           next.ticks - call.ticks < shortest;
}

/* Takes calls and returns for as long as each does just what it seems to, and is short. Nearly every record
 * goes through here, on the program's own time. It may leave the last one, since it looks ahead. */
static RR_NOINLINE size_t usual_calls(rr_digest *digest, rr_living_fiber *fiber, const rr_record *records,
                                      size_t count) {
    if (!fiber->count || digest->time.fell) return 0;
    rr_open_span *bottom = fiber->spans, *top = bottom + fiber->count - 1;
    const rr_open_span *highest = bottom + fiber->spans_capacity / sizeof *top - 1;
    uint64_t latest = digest->time.latest, offset = digest->time.offset;
    uint64_t shortest = RR_MIN(digest->spans.shortest, INT64_MAX); /* a step back is never short */
    const rr_record *at = records;
    for (const rr_record *last = records + count - 1; at < last; at++) {
        rr_record record = rr_region_peek_call(at);
        uint8_t type = (uint8_t)record.word;
        if (RR_UNLIKELY(record.ticks < latest)) break;
        if (type == RR_RECORD_RETURN) {
            if (RR_UNLIKELY(!rr_returns_from(top, record.word) || top == bottom || top->details_size ||
                            record.ticks + offset - (uint64_t)top->start >= shortest))
                break;
            top--;
        } else {
            if (RR_UNLIKELY((type & RR_TYPE_MASK) != RR_RECORD_CALL || !rr_outlives_call(top, record.word)))
                break;
            rr_record next = rr_region_peek_call(at + 1);
            if (ends_at_once(record, next, shortest)) {
                record = next;
                at++;
            } else {
                if (RR_UNLIKELY(top == highest)) break;
                *++top = rr_span_of_call(record.word);
                top->start = (int64_t)(record.ticks + offset);
            }
        }
        latest = record.ticks;
    }
    digest->time.latest = latest;
    fiber->count = (size_t)(top - bottom) + 1;
    return (size_t)(at - records);
}

static void any_call(rr_digest *digest, rr_living_fiber *fiber, uint64_t word) {
    uint8_t type = (uint8_t)word;
    uint32_t name = rr_key_of(word);
    if ((type & RR_TYPE_MASK) == RR_RECORD_CALL) {
        unwind(digest, fiber, rr_kept_by_call(fiber->spans, fiber->count, word), RR_SPAN_CUT);
        push(digest, fiber, rr_span_of_call(word), (rr_bytes){0});
    } else if (type == RR_RECORD_RETURN) {
        bool c_call = rr_digest_kind(digest, name) == RR_KIND_C_CALL;
        leave(digest, fiber, rr_pair_return(fiber->spans, fiber->count, word, c_call), (rr_bytes){0});
    } else if (type == RR_RECORD_ENTER) {
        enter(digest, fiber, name, false, (rr_bytes){0});
    } else if (type == RR_RECORD_LEAVE) {
        leave(digest, fiber, rr_pair_leave(fiber->spans, fiber->count, name, false), (rr_bytes){0});
    }
}

/* A thread that makes a call is running, whatever the VM has said. */
static rr_living_fiber *caller(rr_digest *digest) {
    if (!digest->thread) return NULL;
    rr_living_thread *thread = rr_living_find_thread(&digest->living, digest->thread);
    if (thread && thread->has_state) change_state(digest, thread, RR_STATE_RUNNING);
    return use(digest, digest->thread, digest->fiber);
}

static void take_run(rr_digest *digest, const rr_record *records, size_t count) {
    uint64_t first = digest->place.calls;
    rr_living_fiber *fiber = NULL;
    for (size_t at = 0; at < count; at++) {
        if (fiber && (at += usual_calls(digest, fiber, records + at, count - at)) == count) break;
        rr_record record = rr_region_peek_call(&records[at]);
        if ((uint8_t)record.word == RR_RECORD_CONTEXT) {
            digest->thread = (uint32_t)record.ticks;
            digest->fiber = rr_key_of(record.word);
            fiber = NULL;
            continue;
        }
        digest->place.calls = first + at;
        take_time(digest, record.ticks);
        if (fiber || (fiber = caller(digest))) any_call(digest, fiber, record.word);
    }
    digest->place.calls = first + count;
}

/* Nobody knows which calls returned in the records that were missed. */
static void miss_calls(rr_digest *digest, uint64_t oldest) {
    for (rr_living_thread *thread = NULL; (thread = rr_living_next(&digest->living, thread));)
        while (thread->fibers) end_fiber(digest, thread, thread->fibers, RR_SPAN_CUT);
    digest->place.calls = RR_MAX(digest->place.calls, oldest);
    digest->overruns++;
    note_damage(digest);
}

static void take_calls(rr_digest *digest, const rr_region *region, uint64_t most) {
    uint64_t from = digest->place.calls, at = from % region->sizes.calls;
    if (from >= rr_region_oldest_call(region))
        take_run(digest, region->calls + at, RR_MIN(most, region->sizes.calls - at));
    uint64_t oldest = rr_region_oldest_call(region);
    if (from < oldest) miss_calls(digest, oldest);
}

/* Finds the next finished message before `end`, and returns where it starts, or else `end`. */
static uint64_t peek(rr_digest *digest, const rr_region *region, uint64_t end, rr_message *message) {
    for (;;) {
        uint64_t at = digest->place.side;
        while (at < end && !rr_side_get(region, at, message, digest->details)) at++;
        uint64_t oldest = rr_side_oldest(region);
        if (RR_LIKELY(digest->place.side >= oldest)) return at;
        digest->place.side = oldest;
        digest->overruns++;
        note_damage(digest);
    }
}

static bool take_until(rr_digest *digest, const rr_region *region, rr_place goal, uint64_t most) {
    rr_place *place = &digest->place;
    uint64_t side_head = atomic_load_explicit(&region->header->side_head, memory_order_acquire);
    uint64_t call_head = atomic_load_explicit(&region->header->call_head, memory_order_acquire);
    read_log(digest, region);
    goal = (rr_place){RR_MIN(goal.calls, call_head), RR_MIN(goal.side, side_head)};
    for (uint64_t stop = place->calls + place->side + most;
         place->calls < goal.calls || place->side < goal.side;) {
        if (place->calls + place->side >= stop) return false;
        rr_message message;
        uint64_t at = peek(digest, region, side_head, &message);
        bool wanted = at < side_head && (place->side < goal.side || message.after < goal.calls);
        uint64_t calls = wanted ? RR_MIN(message.after, call_head) : goal.calls;
        while (place->calls < calls && place->calls + place->side < stop)
            take_calls(digest, region, RR_MIN(calls - place->calls, stop - place->calls - place->side));
        if (place->calls < calls) return false;
        uint64_t side = wanted ? at : RR_MAX(place->side, goal.side);
        if (side != place->side) note_damage(digest);
        place->side = side;
        if (wanted) take_message(digest, &message);
    }
    return true;
}

bool rr_digest_until(rr_digest *digest, const rr_region *region, rr_place goal, uint64_t most, uint64_t now) {
    if (!digest->keeps) return take_until(digest, region, goal, most);
    uint64_t taken = digest->place.calls + digest->place.side;
    digest->present = now_of(digest) + (now > digest->time.latest ? now - digest->time.latest : 0);
    rr_long_spans_begin(&digest->spans, now_of(digest), digest->present,
                        taken / (region->sizes.calls + region->sizes.side));
    bool reached = take_until(digest, region, goal, most);
    if (digest->place.calls + digest->place.side != taken) rr_long_spans_end(&digest->spans, now_of(digest));
    return reached;
}
