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
    drain->older = drain->newer = header->origin;
    drain->calls = header->call_tail;
    drain->side = header->side_tail;
    rr_replay_init(&drain->replay, writer, process,
                   since(origin, RR_MIN(drain->older.ns, rr_clock_monotonic_ns())));
    return drain;
}

void rr_drain_set_clock(rr_drain *drain, rr_clock_anchor now) {
    if (since(drain->newer.ns, now.ns) > RATE_WINDOW) {
        drain->older = drain->newer;
        drain->newer = now;
    }
    uint64_t ticks = now.ticks - drain->older.ticks;
    unsigned __int128 ns = (uint64_t)since(drain->older.ns, now.ns);
    drain->scale =
        (rr_timescale){now.ticks, since(drain->origin, now.ns), (uint64_t)((ns << 32) / RR_MAX(ticks, 1))};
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

void rr_drain_calls(rr_drain *drain, uint64_t end) {
    const rr_region *region = &drain->region;
    while (drain->calls < end) {
        uint64_t at = drain->calls % region->sizes.calls;
        uint64_t count = RR_MIN(RR_MIN(end - drain->calls, region->sizes.calls - at), BATCH);
        rr_replay_calls(&drain->replay, region->calls + at, count, drain->scale);
        drain->calls += count;
        atomic_store_explicit(&region->header->call_tail, drain->calls, memory_order_release);
    }
}

uint64_t rr_drain_peek(rr_drain *drain, uint64_t end, rr_message *message) {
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

void rr_drain_message(rr_drain *drain, const rr_message *message) {
    const rr_region *region = &drain->region;
    if (message->after > drain->calls && message->after - drain->calls <= region->sizes.calls)
        rr_drain_calls(drain, message->after);
    rr_replay_message(&drain->replay, message, rr_timescale_time(drain->scale, message->ticks));
    drain->side += rr_message_records(message->details.size);
}

/* False if it had to stop at a message that is still being written. */
static bool drain_messages(rr_drain *drain, uint64_t end, bool last, int64_t now) {
    for (rr_message message; drain->side < end;) {
        if (!rr_side_get(&drain->region, drain->side, &message, drain->details)) {
            if (!drain->stuck_since) drain->stuck_since = now;
            if (!last && now - drain->stuck_since < PATIENCE) return false;
            uint64_t skipped = rr_drain_peek(drain, end, &message);
            if (skipped)
                rr_replay_gap(&drain->replay, drain->replay.stream.time, "a record was left unfinished",
                              skipped);
        }
        drain->stuck_since = 0;
        if (message.type) rr_drain_message(drain, &message);
        atomic_store_explicit(&drain->region.header->side_tail, drain->side, memory_order_release);
    }
    return true;
}

/* The order of the readings matters. Every message that precedes one of these calls was reserved before the
 * side ring's head is read; every name that either uses is in the log before that is; and the clock is later
 * than all of them. */
uint64_t rr_drain_step(rr_drain *drain, bool last) {
    const rr_region *region = &drain->region;
    uint64_t before = drain->calls + drain->side;
    uint64_t side_dropped = region->header->side_dropped;
    uint64_t call_head = head_within(&region->header->call_head, drain->calls, region->sizes.calls);
    uint64_t side_head = head_within(&region->header->side_head, drain->side, region->sizes.side);
    rr_drain_log(drain);
    rr_clock_anchor now = rr_clock_anchor_now(drain->clock);
    rr_drain_set_clock(drain, now);

    if (drain_messages(drain, side_head, last, now.ns)) rr_drain_calls(drain, call_head);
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
    free(drain);
}
