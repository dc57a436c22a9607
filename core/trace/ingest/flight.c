/* What was open when the trace starts is learnt in two ways. The records just before the start are replayed
 * with the output muted. And a first pass over everything finds returns whose calls are older still, or were
 * overwritten, so that the second pass can begin with those calls on the stacks. */
#include "trace/ingest/flight.h"

#include <sys/mman.h>

#include "platform/shared_memory.h"
#include "trace/ingest/drain.h"

enum { CALLS_LOOKED_BACK = 1 << 20, SIDE_LOOKED_BACK = 32 << 10 };

struct rr_flight {
    rr_region region; /* as big as the real one, with only the needed parts filled in */
    rr_flight_start start;
    rr_clock_anchor now;
    int64_t wall_now;
    uint64_t calls_from, side_from; /* the oldest records copied */
};

static uint64_t back_from(uint64_t position, uint64_t distance) {
    return position > distance ? position - distance : 0;
}

/* The start of the oldest whole block that the ring still holds, or of the one that holds `wanted`. */
static uint64_t block_from(const rr_region *region, uint64_t wanted) {
    uint64_t oldest = back_from(region->header->call_head + RR_CALL_BLOCK - 1, region->sizes.calls);
    return RR_MAX(wanted, oldest) / RR_CALL_BLOCK * RR_CALL_BLOCK;
}

static void copy_calls(rr_flight *flight, const rr_region *region, uint64_t at, uint64_t end) {
    uint64_t capacity = region->sizes.calls;
    for (uint64_t count; at < end; at += count) {
        count = RR_MIN(end - at, capacity - at % capacity);
        rr_shared_prefault(flight->region.calls + at % capacity, count * sizeof(rr_record));
        memcpy(flight->region.calls + at % capacity, region->calls + at % capacity,
               count * sizeof(rr_record));
    }
}

void rr_flight_look_back(rr_flight *flight, const rr_region *region) {
    uint64_t from = block_from(region, back_from(flight->start.calls, CALLS_LOOKED_BACK));
    copy_calls(flight, region, from, flight->calls_from);
    /* The writer may have overwritten the oldest meanwhile, and be a record ahead of the head that it shows.
     */
    atomic_thread_fence(memory_order_acquire);
    uint64_t intact = block_from(region, 0);
    flight->calls_from = RR_MIN(flight->calls_from, RR_MAX(from, intact ? intact + RR_CALL_BLOCK : 0));
}

static void copy_side(rr_flight *flight, const rr_region *region) {
    uint64_t head = flight->region.header->side_head;
    uint64_t from =
        RR_MAX(back_from(flight->start.side, SIDE_LOOKED_BACK), back_from(head, region->sizes.side));
    rr_side_copy(&flight->region, region, from, head);
    /* Other threads may have overwritten the oldest ones meanwhile. */
    uint64_t oldest = rr_side_oldest(region);
    flight->side_from = RR_MIN(RR_MAX(from, oldest), head);
}

rr_flight *rr_flight_copy(const rr_region *region, rr_flight_start start, rr_error *error) {
    rr_region_header header = {.version = RR_REGION_VERSION, .sizes = region->sizes};
    memcpy(&header, region->header, offsetof(rr_region_header, call_head));
    memcpy(header.process, region->header->process, sizeof header.process);
    header.call_head = region->header->call_head;
    header.side_head = region->header->side_head;
    header.log_size = header.sizes.log = region->header->log_size;
    header.overwrites = false;
    size_t size = rr_region_size(header.sizes);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED) {
        rr_fail_errno(error, "cannot copy the buffer");
        return NULL;
    }
    memcpy(memory, &header, sizeof header);
    rr_flight *flight = rr_alloc(sizeof *flight);
    rr_region_open(&flight->region, memory, size);
    flight->start = start;
    flight->now = rr_clock_anchor_now(header.clock);
    flight->wall_now = rr_clock_wall_ns();
    memcpy(flight->region.log, region->log, header.sizes.log);
    copy_side(flight, region);
    flight->calls_from = block_from(region, start.calls);
    copy_calls(flight, region, flight->calls_from, header.call_head);
    return flight;
}

void rr_flight_free(rr_flight *flight) {
    munmap(flight->region.header, rr_region_size(flight->region.sizes));
    free(flight);
}

/* A span from before the oldest call would stand below calls that began after it and are not there to show
 * it. Leaving it out makes it an orphan, like them. */
static bool predates_calls(const rr_flight *flight, rr_drain *drain, const rr_message *message) {
    if (message->after >= flight->calls_from ||
        (message->type != RR_RECORD_ENTER && message->type != RR_RECORD_LEAVE))
        return false;
    rr_replay *replay = &drain->replay;
    return !rr_kind_is_leaf(
        rr_writer_kind(replay->stream.writer, rr_symbols_name(&replay->symbols, message->name)));
}

/* Replays until both rings have been read as far as given. */
static void replay_until(const rr_flight *flight, rr_drain *drain, uint64_t calls, uint64_t side) {
    for (rr_message message;;) {
        uint64_t skipped = rr_drain_peek(drain, flight->region.header->side_head, &message);
        if (skipped)
            rr_replay_gap(&drain->replay, drain->replay.stream.time, "a record was left unfinished", skipped);
        if (!message.type || (drain->side >= side && message.after >= calls)) break;
        if (predates_calls(flight, drain, &message))
            drain->side += rr_message_records(message.details.size);
        else
            rr_drain_message(drain, &message);
    }
    rr_drain_calls(drain, calls);
}

static void rewind_to_oldest(const rr_flight *flight, rr_drain *drain) {
    rr_replay *replay = &drain->replay;
    for (size_t at = 0; at < replay->thread_table.threads.count; at++) {
        rr_live_thread *thread = replay->thread_table.threads.items[at];
        thread->exited = false;
        rr_thread_table_unwind(&replay->thread_table, &thread->states, 0, 0, 0);
        for (rr_live_fiber *fiber = thread->fibers; fiber; fiber = fiber->next)
            rr_thread_table_unwind(&replay->thread_table, &fiber->stack, 0, 0, 0);
    }
    replay->stream.time = 0;
    drain->calls = flight->calls_from;
    drain->side = flight->side_from;
}

static void reenter(rr_stream *stream, const rr_open_span *was, rr_bytes details) {
    rr_open_span *span = rr_stream_enter_with(stream, stream->time, was->name, RR_SPAN_CLIPPED, details);
    span->key = was->key;
    span->level = was->level;
    span->leveled = was->leveled;
    span->leaf = was->leaf;
}

static void enter_orphans(rr_replay *replay) {
    for (size_t at = replay->orphans.count; at--;) {
        rr_orphan *orphan = &replay->orphans.items[at];
        if (!rr_thread_table_use(&replay->thread_table, 0, orphan->thread, orphan->fiber)) continue;
        const rr_stack *stack = replay->stream.stack;
        if (stack->open.count >= RR_MAX_DEPTH) continue;
        if (!orphan->span.leveled && stack->open.count) {
            orphan->span.level = stack->open.items[stack->open.count - 1].level;
            orphan->span.leveled = stack->open.items[stack->open.count - 1].leveled;
        }
        reenter(&replay->stream, &orphan->span, (rr_bytes){0});
    }
}

static void show_open_spans(rr_stream *stream, rr_stack *stack, bool wanted) {
    rr_stack was = *stack;
    *stack = (rr_stack){.track = was.track};
    rr_stream_use(stream, stack);
    rr_cursor details = rr_cursor_over(rr_buffer_bytes(&was.details));
    for (size_t depth = 0; wanted && depth < was.open.count; depth++)
        reenter(stream, &was.open.items[depth], rr_cursor_take(&details, was.open.items[depth].details_size));
    if (stack->open.count) rr_stream_pause(stream, stream->time, was.paused);
    rr_stack_free(&was);
}

static void unmute(rr_replay *replay, int64_t time, const rr_live_fiber *afresh) {
    rr_stream *stream = &replay->stream;
    stream->time = RR_MAX(stream->time, time);
    rr_stream_flush(stream);
    stream->muted = false;
    for (size_t at = 0; at < replay->thread_table.threads.count; at++) {
        rr_live_thread *thread = replay->thread_table.threads.items[at];
        bool seen = thread->states.open.count;
        for (rr_live_fiber *fiber = thread->fibers; fiber; fiber = fiber->next) {
            seen |= fiber->stack.open.count != 0;
            show_open_spans(stream, &fiber->stack, fiber != afresh);
        }
        show_open_spans(stream, &thread->states, true);
        if (seen) rr_thread_table_announce(&replay->thread_table, stream->time, thread);
    }
}

/* Time 0 of the file: the start, or the oldest record of a ring that has lost the start. */
static uint64_t first_ticks(const rr_flight *flight, uint64_t *side_from) {
    const rr_region *region = &flight->region;
    uint64_t ticks = RR_MAX(flight->start.ticks, region->header->origin.ticks);
    if (flight->calls_from > flight->start.calls) {
        for (uint64_t at = flight->calls_from; at < region->header->call_head; at++) {
            rr_record record = region->calls[at % region->sizes.calls];
            if ((uint8_t)record.word == RR_RECORD_CONTEXT) continue;
            ticks = RR_MAX(ticks, record.ticks);
            break;
        }
    }
    uint8_t *room = rr_alloc(RR_MAX_DETAILS + 15);
    rr_message message = {0};
    while (*side_from < region->header->side_head && !rr_side_get(region, *side_from, &message, room))
        ++*side_from;
    free(room);
    return flight->side_from > flight->start.side ? RR_MAX(ticks, message.ticks) : ticks;
}

int rr_flight_write(rr_flight *flight, int fd) {
    const rr_region_header *header = flight->region.header;
    const rr_flight_start *start = &flight->start;
    bool calls_wrapped = flight->calls_from > start->calls, side_wrapped = flight->side_from > start->side;
    uint64_t first_message = flight->side_from;
    uint64_t ticks = first_ticks(flight, &first_message);
    flight->side_from = first_message;
    uint64_t rate = rr_clock_rate(header->clock, header->origin, flight->now);
    int64_t age = (int64_t)rr_clock_ns_of(flight->now.ticks - RR_MIN(ticks, flight->now.ticks), rate);

    rr_writer *writer = rr_writer_new(fd, flight->wall_now - age);
    rr_drain *drain = rr_drain_new(&flight->region, writer, flight->now.ns - age);
    rr_replay *replay = &drain->replay;
    drain->scale = (rr_timescale){flight->now.ticks, age, rate};
    rr_drain_log(drain);
    replay->stream.muted = true;

    if (flight->calls_from)
        rr_writer_note(
            writer, replay->stream.meta.process, "old_calls_missing",
            rr_bytes_of(
                "Calls that began long before this trace, and had not ended when it was saved, are not shown."));
    if (flight->calls_from || flight->side_from) {
        replay->notes_orphans = replay->thread_table.keeps_fibers = true;
        rewind_to_oldest(flight, drain);
        replay_until(flight, drain, header->call_head, header->side_head);
        replay->notes_orphans = replay->thread_table.keeps_fibers = false;
    }
    rewind_to_oldest(flight, drain);
    enter_orphans(replay);
    replay_until(flight, drain, RR_MAX(start->calls, flight->calls_from),
                 RR_MAX(start->side, flight->side_from + side_wrapped));

    bool wrapped = calls_wrapped || side_wrapped;
    unmute(replay, 0,
           wrapped ? NULL : rr_thread_table_find(&replay->thread_table, start->thread, start->fiber));
    if (wrapped)
        rr_replay_gap(replay, 0, "the buffer wrapped",
                      drain->calls - start->calls + drain->side - start->side);
    replay_until(flight, drain, header->call_head, header->side_head);
    rr_drain_end(drain);
    return rr_writer_close(writer);
}
