#include "trace/ingest/drain.h"

/* Room goes back to the writer after this many records, not at the end of a long step. */
enum { BATCH = 16 << 10 };

/* A writer between its reservation and its last store has been preempted, or will never come back. */
static const int64_t PATIENCE = 500 * RR_MS;
static const int64_t RATE_WINDOW = 4000 * RR_MS;

static int64_t since(int64_t origin, int64_t ns) {
    int64_t time = (int64_t)((uint64_t)ns - (uint64_t)origin);
    return RR_MAX(0, RR_MIN(time, RR_MAX_TIME - 1));
}

rr_drain *rr_drain_new(const rr_region *region, rr_writer *writer, int64_t origin) {
    const rr_region_header *header = region->header;
    uint32_t size = header->process_size;
    uint32_t process = rr_writer_process(writer, header->pid,
                                         (rr_bytes){header->process, RR_MIN(size, sizeof header->process)});
    if (process == RR_WRITER_FULL) return NULL;
    rr_drain *drain = rr_alloc(sizeof *drain);
    drain->region = *region;
    drain->clock = header->clock == RR_CLOCK_COUNTER ? RR_CLOCK_COUNTER : RR_CLOCK_MONOTONIC;
    drain->origin = origin;
    drain->older = drain->newer = drain->last = header->origin;
    if (header->overwrites) drain->copied = rr_alloc(BATCH * sizeof(rr_record));
    drain->calls = header->call_tail;
    drain->side = header->side_tail;
    rr_replay_init(&drain->replay, writer, process,
                   since(origin, RR_MIN(drain->older.ns, rr_clock_monotonic_ns())));
    return drain;
}

static void note_suspension(rr_drain *drain, rr_clock_anchor now) {
    uint64_t rate = rr_clock_rate(drain->clock, drain->older, drain->last);
    uint64_t awake = rr_clock_ticks_of((uint64_t)since(drain->last.ns, now.ns), rate);
    drain->suspension.pending = true;
    drain->suspension.time = since(drain->origin, drain->last.ns);
    drain->suspension.scale = (rr_timescale){drain->last.ticks + awake, since(drain->origin, now.ns), rate};
    drain->older = drain->newer = now;
}

void rr_drain_set_clock(rr_drain *drain, rr_clock_anchor now) {
    if (!rr_clock_in_step(drain->clock, drain->last, now)) note_suspension(drain, now);
    if (since(drain->newer.ns, now.ns) > RATE_WINDOW) {
        drain->older = drain->newer;
        drain->newer = now;
    }
    drain->last = now;
    drain->scale = (rr_timescale){now.ticks, since(drain->origin, now.ns),
                                  rr_clock_rate(drain->clock, drain->older, now)};
}

/* Counting back from now puts a record from before a suspension too early, or in the future. */
static rr_timescale scale_for(const rr_drain *drain, uint64_t ticks) {
    bool before =
        drain->suspension.pending &&
        (ticks > drain->scale.ticks || rr_timescale_time(drain->scale, ticks) <= drain->suspension.time);
    return before ? drain->suspension.scale : drain->scale;
}

/* The entries are copied first, so that they cannot change between being checked and being used. */
void rr_drain_log(rr_drain *drain) {
    uint64_t size = atomic_load_explicit(&drain->region.header->log_size, memory_order_acquire);
    if (size <= drain->log || size > drain->region.sizes.log) return;
    drain->entries.size = 0;
    rr_buffer_append(&drain->entries, drain->region.log + drain->log, size - drain->log);
    drain->log = size;
    rr_replay_log(&drain->replay, rr_buffer_bytes(&drain->entries));
}

static void replay_calls(rr_drain *drain, const rr_record *records, size_t count) {
    if (!drain->suspension.pending)
        rr_replay_calls(&drain->replay, records, count, drain->scale);
    else
        for (size_t at = 0; at < count; at++)
            rr_replay_calls(&drain->replay, records + at, 1, scale_for(drain, records[at].ticks));
}

/* False if they were overwritten. */
bool rr_drain_calls(rr_drain *drain, uint64_t end) {
    const rr_region *region = &drain->region;
    while (drain->calls < end) {
        uint64_t at = drain->calls % region->sizes.calls;
        uint64_t count = RR_MIN(RR_MIN(end - drain->calls, region->sizes.calls - at), BATCH);
        if (drain->copied && !rr_region_copy_calls(region, drain->calls, count, drain->copied)) return false;
        replay_calls(drain, drain->copied ? drain->copied : region->calls + at, count);
        drain->calls += count;
        atomic_store_explicit(&region->header->call_tail, drain->calls, memory_order_release);
    }
    return true;
}

/* Finds the next finished message before `end`, without taking it. Returns how many records it skipped. If
 * there is none, `message->type` is 0. */
static uint64_t peek(rr_drain *drain, uint64_t end, rr_message *message) {
    uint64_t from = drain->side;
    message->type = 0;
    while (drain->side < end && !rr_side_get(&drain->region, drain->side, message, drain->details))
        drain->side++;
    return drain->side - from;
}

/* A head that is out of reach is corrupt, and is taken to hold nothing. */
static uint64_t head_within(const _Atomic uint64_t *head, uint64_t tail, uint64_t capacity) {
    uint64_t value = atomic_load_explicit(head, memory_order_acquire);
    return value >= tail && value - tail <= capacity ? value : tail;
}

static bool side_was_overwritten(const rr_drain *drain, uint64_t position) {
    return drain->copied && position < rr_side_oldest(&drain->region);
}

/* Takes the calls before the message first. */
static bool take_message(rr_drain *drain, const rr_message *message) {
    const rr_region *region = &drain->region;
    if (message->after > drain->calls && message->after - drain->calls <= region->sizes.calls &&
        !rr_drain_calls(drain, message->after))
        return false;
    rr_replay_message(&drain->replay, message,
                      rr_timescale_time(scale_for(drain, message->ticks), message->ticks));
    drain->side += rr_message_records(message->details.size);
    return true;
}

/* False if it had to stop: at a message that is still being written, or at records that were overwritten. */
static bool drain_messages(rr_drain *drain, uint64_t end, bool last, int64_t now) {
    for (rr_message message; drain->side < end;) {
        bool finished = rr_side_get(&drain->region, drain->side, &message, drain->details);
        if (side_was_overwritten(drain, drain->side)) return false;
        if (!finished) {
            if (!drain->stuck_since) drain->stuck_since = now;
            if (!last && now - drain->stuck_since < PATIENCE) return false;
            uint64_t skipped = peek(drain, end, &message);
            if (skipped)
                rr_replay_gap(&drain->replay, drain->replay.stream.time, "a record was left unfinished",
                              skipped);
            if (side_was_overwritten(drain, drain->side)) return false;
        }
        drain->stuck_since = 0;
        if (message.type && !take_message(drain, &message)) return false;
        atomic_store_explicit(&drain->region.header->side_tail, drain->side, memory_order_release);
    }
    return true;
}

/* Goes on from the newer half of both rings, which the writers will not reach at once, at a place where the
 * two agree. */
static void skip_overwritten(rr_drain *drain) {
    const rr_region *region = &drain->region;
    uint64_t calls = drain->calls, side = drain->side;
    if (calls >= rr_region_oldest_call(region) && !side_was_overwritten(drain, side)) return;
    uint64_t call_head = region->header->call_head, side_head = region->header->side_head;
    uint64_t newer_calls = call_head - RR_MIN(call_head, region->sizes.calls / 2);
    uint64_t newer_side = side_head - RR_MIN(side_head, region->sizes.side / 2);
    rr_message message;
    if (newer_side > side) {
        drain->side = newer_side;
        peek(drain, side_head, &message);
        if (message.type) newer_calls = RR_MAX(newer_calls, RR_MIN(message.after, call_head));
    }
    drain->calls = RR_MAX(calls, newer_calls / RR_CALL_BLOCK * RR_CALL_BLOCK);
    while (peek(drain, side_head, &message), message.type && message.after < drain->calls)
        drain->side += rr_message_records(message.details.size);

    rr_replay *replay = &drain->replay;
    rr_thread_table_cut(&replay->thread_table, replay->stream.time, drain->side > side);
    rr_replay_gap(replay, replay->stream.time, "the collector fell behind",
                  drain->calls - calls + drain->side - side);
    drain->stuck_since = 0;
}

/* The order of the readings matters. Every message that precedes one of these calls was reserved before the
 * side ring's head is read; every name that either uses is in the log before that is; and the clock is later
 * than all of them. */
uint64_t rr_drain_step(rr_drain *drain, bool last) {
    const rr_region *region = &drain->region;
    uint64_t before = drain->calls + drain->side;
    if (drain->copied) skip_overwritten(drain);
    uint64_t side_dropped = region->header->side_dropped;
    uint64_t call_head = head_within(&region->header->call_head, drain->calls, region->sizes.calls);
    uint64_t side_head = head_within(&region->header->side_head, drain->side, region->sizes.side);
    rr_drain_log(drain);
    rr_clock_anchor now = rr_clock_anchor_now(drain->clock);
    rr_drain_set_clock(drain, now);

    if (!side_was_overwritten(drain, drain->side) && drain_messages(drain, side_head, last, now.ns) &&
        rr_drain_calls(drain, call_head))
        drain->suspension.pending = false;
    if (drain->copied) skip_overwritten(drain);
    if (side_dropped > drain->side_dropped) {
        rr_replay_gap(&drain->replay, drain->replay.stream.time, "the side ring was full",
                      side_dropped - drain->side_dropped);
        drain->side_dropped = side_dropped;
    }
    if (last) rr_replay_calls_dropped(&drain->replay, region->header->calls_dropped);
    return drain->calls + drain->side - before;
}

void rr_drain_end(rr_drain *drain) {
    rr_replay_end(&drain->replay, drain->scale.time);
    rr_buffer_free(&drain->entries);
    free(drain->copied);
    free(drain);
}
