#include "trace/ingest/replay.h"

#include "trace/write/burst.h"
#include "wire/details.h"

enum { LEVEL_SHIFT = 8, MAIN_THREAD = 1 };

void rr_replay_init(rr_replay *replay, rr_writer *writer, uint32_t process, int64_t time) {
    *replay = (rr_replay){.symbols = {.writer = writer}, .thread_table = {.stream = &replay->stream}};
    rr_stream_init(&replay->stream, writer, process, time);
}

void rr_replay_end(rr_replay *replay, int64_t time) {
    rr_stream_end(&replay->stream, time);
    rr_thread_table_free(&replay->thread_table);
    rr_symbols_free(&replay->symbols);
    free(replay->orphans.items);
}

static void take_note(rr_replay *replay, rr_bytes fields) {
    const uint8_t *end = fields.size ? memchr(fields.data, 0, fields.size) : NULL;
    if (end)
        rr_writer_note(replay->stream.writer, replay->stream.meta.process, (const char *)fields.data,
                       (rr_bytes){end + 1, fields.size - (size_t)(end + 1 - fields.data)});
}

void rr_replay_log(rr_replay *replay, rr_bytes entries) {
    for (rr_cursor cursor = rr_cursor_over(entries); rr_cursor_more(&cursor);) {
        uint64_t type = rr_cursor_varint(&cursor);
        uint32_t id = rr_cursor_below(&cursor, UINT32_MAX);
        rr_bytes fields = rr_cursor_sized(&cursor);
        if (cursor.failed) return;
        if (type == RR_LOG_NAME) rr_symbols_define(&replay->symbols, id, fields);
        if (type == RR_LOG_THREAD_NAME) rr_thread_table_name_thread(&replay->thread_table, id, fields);
        if (type == RR_LOG_NOTE) take_note(replay, fields);
    }
}

void rr_replay_gap(rr_replay *replay, int64_t time, const char *why, uint64_t dropped) {
    dropped &= ((uint64_t)1 << 44) - 1; /* a corrupt count must not spoil the chunk */
    if (rr_thread_table_use_states(&replay->thread_table, time, MAIN_THREAD)) {
        uint8_t room[32];
        rr_details details = RR_DETAILS_IN(room);
        rr_details_int(&details, "dropped", (int64_t)dropped);
        uint32_t name =
            rr_writer_name(replay->stream.writer, RR_KIND_GAP, rr_bytes_of(why), (rr_bytes){0}, 0);
        rr_stream_instant(&replay->stream, time, name, 0, rr_details_bytes(&details));
    }
    replay->stream.meta.dropped += dropped;
}

void rr_replay_calls_dropped(rr_replay *replay, uint64_t total) {
    if (total <= replay->calls_dropped) return;
    rr_thread_table_cut(&replay->thread_table, replay->stream.time, false);
    rr_replay_gap(replay, replay->stream.time, "the collector stalled", total - replay->calls_dropped);
    replay->calls_dropped = total;
}

RR_INLINE rr_open_span *top_of(const rr_stack *stack) {
    return stack->open.count ? &stack->open.items[stack->open.count - 1] : NULL;
}

RR_INLINE uint32_t key_of(uint64_t word) {
    return (uint32_t)(word >> 32);
}

/* In the high bits, so that differences wrap as levels do. */
RR_INLINE uint32_t level_of(uint64_t word) {
    return (uint32_t)word >> LEVEL_SHIFT << LEVEL_SHIFT;
}

/* Positive if `level` is deeper than the span. */
RR_INLINE int32_t below(const rr_open_span *span, uint32_t level) {
    return (int32_t)(level - span->level);
}

static void cut_top(rr_replay *replay, int64_t time) {
    rr_stream_leave_with(&replay->stream, time, RR_SPAN_CUT, (rr_bytes){0});
}

static bool has_room(rr_replay *replay) {
    if (RR_LIKELY(replay->stream.stack->open.count < RR_MAX_DEPTH)) return true;
    if (!replay->too_deep)
        rr_writer_note(replay->stream.writer, replay->stream.meta.process, "too_deep",
                       rr_bytes_of("Calls nested more than 1,048,576 deep are missing."));
    replay->too_deep = true;
    return false;
}

static void note_orphan(rr_replay *replay, uint32_t thread, rr_open_span span) {
    if (!replay->notes_orphans || replay->stream.stack->open.count) return;
    rr_live_fiber *fiber = (rr_live_fiber *)replay->stream.stack;
    *RR_PUSH(replay->orphans) = (rr_orphan){thread, fiber->number, span};
}

/* The level just above a call's reported caller. The call proves that all frames from there on are gone,
 * returns or not. */
RR_INLINE uint32_t vacated_by(uint64_t word) {
    uint32_t silent = (uint8_t)word >> RR_SILENT_SHIFT;
    return (level_of(word) - ((silent * RR_LEVEL_FRAME + 1) << LEVEL_SHIFT)) | 1 << LEVEL_SHIFT;
}

RR_INLINE bool outlives(const rr_open_span *span, uint32_t vacated) {
    return !span->leaf && (below(span, vacated) > 0 || !span->leveled);
}

static void call(rr_replay *replay, int64_t time, uint64_t word) {
    const rr_open_span *top;
    while ((top = top_of(replay->stream.stack)) && !outlives(top, vacated_by(word))) cut_top(replay, time);
    if (!has_room(replay)) return;
    rr_open_span *span =
        rr_stream_enter(&replay->stream, time, rr_symbols_name(&replay->symbols, key_of(word)));
    span->key = key_of(word);
    span->level = level_of(word);
    span->leveled = true;
}

/* A span without a level has its parent's, so whatever stands on a frame goes with it. The frame's own name
 * is not compared: a class can get its name, or a method a new one, between the call and the return. */
static RR_NOINLINE void unusual_return(rr_replay *replay, int64_t time, uint32_t key, uint32_t level) {
    const rr_stack *stack = replay->stream.stack;
    uint32_t name = rr_symbols_name(&replay->symbols, key);
    int32_t slack =
        rr_writer_kind(replay->stream.writer, name) == RR_KIND_C_CALL ? RR_LEVEL_FRAME << LEVEL_SHIFT : 0;
    const rr_open_span *top;
    while ((top = top_of(stack)) && (top->leaf || (top->leveled && below(top, level) < 0)))
        cut_top(replay, time);

    for (size_t depth = top ? stack->open.count : 0; depth && stack->open.items[depth - 1].leveled; depth--) {
        const rr_open_span *span = &stack->open.items[depth - 1];
        if (below(span, level) > slack) return;
        if (depth > 1 && span[-1].leveled && span[-1].level == span->level) continue;
        if (span->level != level && span->key != key) continue;
        rr_thread_table_unwind(&replay->thread_table, replay->stream.stack, time, depth, RR_SPAN_CUT);
        rr_stream_leave(&replay->stream, time);
        return;
    }
    note_orphan(replay, replay->thread,
                (rr_open_span){.name = name, .key = key, .level = level, .leveled = true});
}

RR_INLINE bool ends(uint64_t word, const rr_open_span *span) {
    return span->key == key_of(word) && span->level == level_of(word);
}

static void return_from(rr_replay *replay, int64_t time, uint64_t word) {
    const rr_open_span *top = top_of(replay->stream.stack);
    if (top && ends(word, top))
        rr_stream_leave(&replay->stream, time);
    else
        unusual_return(replay, time, key_of(word), level_of(word));
}

RR_INLINE void enter(rr_replay *replay, int64_t time, uint32_t key, uint32_t name, bool leaf,
                     rr_bytes details) {
    const rr_open_span *top;
    while (!leaf && (top = top_of(replay->stream.stack)) && RR_UNLIKELY(top->leaf)) cut_top(replay, time);
    if (!has_room(replay)) return;
    rr_open_span *span = details.size ? rr_stream_enter_with(&replay->stream, time, name, 0, details)
                                      : rr_stream_enter(&replay->stream, time, name);
    span->key = key;
    span->leaf = leaf;
    if (replay->stream.stack->open.count > 1) {
        span->level = span[-1].level;
        span->leveled = span[-1].leveled;
    }
}

static RR_NOINLINE void leave(rr_replay *replay, int64_t time, uint32_t thread, rr_open_span ended,
                              rr_bytes details) {
    enum { FARTHEST_MATCH = 1 << 14 };
    rr_stack *stack = replay->stream.stack;
    for (size_t depth = stack->open.count; depth && stack->open.count - depth < FARTHEST_MATCH; depth--) {
        const rr_open_span *span = &stack->open.items[depth - 1];
        if (ended.leaf && !span->leaf) return;
        if (span->key != ended.key) continue;
        rr_thread_table_unwind(&replay->thread_table, stack, time, depth, RR_SPAN_CUT);
        rr_stream_leave_with(&replay->stream, time, 0, details);
        return;
    }
    if (!ended.leaf) note_orphan(replay, thread, ended);
}

RR_INLINE void leave_probe(rr_replay *replay, int64_t time, uint32_t key) {
    const rr_open_span *top = top_of(replay->stream.stack);
    if (RR_LIKELY(top && top->key == key))
        rr_stream_leave(&replay->stream, time);
    else
        leave(replay, time, replay->thread,
              (rr_open_span){.name = rr_symbols_name(&replay->symbols, key), .key = key}, (rr_bytes){0});
}

/* Takes calls and returns for as long as each does just what it seems to. */
static RR_NOINLINE size_t usual_calls(rr_replay *replay, const rr_record *records, size_t count,
                                      rr_timescale scale) {
    rr_burst burst;
    size_t room = rr_burst_begin(&burst, &replay->stream);

    const rr_record *at = records, *end = records + RR_MIN(count, room);
    for (; at != end; at++) {
        uint64_t word = at->word;
        int64_t time = rr_timescale_time(scale, at->ticks);
        if ((uint8_t)word == RR_RECORD_RETURN) {
            if (RR_UNLIKELY(!rr_burst_can_leave(&burst) || !ends(word, rr_burst_top(&burst)))) break;
            rr_burst_leave(&burst, time);
            continue;
        }
        bool fits = rr_burst_is_empty(&burst) || outlives(rr_burst_top(&burst), vacated_by(word));
        uint32_t name;
        if (RR_UNLIKELY((word & RR_TYPE_MASK) != RR_RECORD_CALL || !fits || !rr_burst_can_enter(&burst) ||
                        !rr_symbols_find(&replay->symbols, key_of(word), &name)))
            break;
        rr_burst_enter(
            &burst, time,
            (rr_open_span){.name = name, .key = key_of(word), .level = level_of(word), .leveled = true});
    }
    rr_burst_end(&burst, &replay->stream, (size_t)(at - records));
    replay->stream.meta.records += (size_t)(at - records);
    return (size_t)(at - records);
}

/* Takes records of the fiber in use until one of another kind comes. */
static size_t run_of_calls(rr_replay *replay, const rr_record *records, size_t count, rr_timescale scale) {
    size_t at = 0;
    for (; (at += usual_calls(replay, records + at, count - at, scale)) < count; at++) {
        rr_record record = records[at];
        int64_t time = rr_timescale_time(scale, record.ticks);
        uint32_t key = key_of(record.word);
        uint8_t type = (uint8_t)record.word;
        if ((type & RR_TYPE_MASK) == RR_RECORD_CALL)
            call(replay, time, record.word);
        else if (type == RR_RECORD_RETURN)
            return_from(replay, time, record.word);
        else if (type == RR_RECORD_ENTER)
            enter(replay, time, key, rr_symbols_name(&replay->symbols, key), false, (rr_bytes){0});
        else if (type == RR_RECORD_LEAVE)
            leave_probe(replay, time, key);
        else
            break;
        replay->stream.meta.records++;
    }
    return at;
}

void rr_replay_calls(rr_replay *replay, const rr_record *records, size_t count, rr_timescale scale) {
    uint64_t unplaced = 0;
    for (size_t at = 0; at < count;) {
        rr_record record = records[at];
        uint8_t type = (uint8_t)record.word;
        size_t taken = 0;
        if (type == RR_RECORD_CONTEXT) {
            replay->thread = (uint32_t)record.ticks;
            replay->fiber = (uint32_t)(record.word >> 32);
        } else if (type == RR_RECORD_GAP) {
            rr_replay_calls_dropped(replay, record.word >> 8);
        } else {
            int64_t time = rr_timescale_time(scale, record.ticks);
            rr_thread_table_prove_running(&replay->thread_table, time, replay->thread);
            if (replay->thread &&
                rr_thread_table_use(&replay->thread_table, time, replay->thread, replay->fiber))
                taken = run_of_calls(replay, records + at, count - at, scale);
            unplaced += taken == 0;
        }
        replay->stream.meta.records += type == RR_RECORD_CONTEXT || type == RR_RECORD_GAP;
        at += RR_MAX(taken, 1);
    }
    if (unplaced) rr_replay_gap(replay, replay->stream.time, "the records could not be placed", unplaced);
}

static void span_message(rr_replay *replay, const rr_message *message, int64_t time) {
    rr_bytes details = message->details;
    uint32_t name = rr_symbols_translate(&replay->symbols, message->name, &details);
    rr_kind kind = rr_writer_kind(replay->stream.writer, name);
    if (rr_kind_has(kind, RR_TRAIT_PROCESS_WIDE)) {
        if (rr_thread_table_use_states(&replay->thread_table, time, MAIN_THREAD))
            rr_stream_instant(&replay->stream, time, name, 0, details);
        return;
    }
    bool leaf = rr_kind_is_leaf(kind);
    /* A native thread goes on making system calls after its Ruby thread has gone. */
    if (leaf && rr_thread_table_has_exited(&replay->thread_table, message->thread)) return;
    if (!rr_thread_table_use(&replay->thread_table, time, message->thread, message->fiber)) return;
    if (message->type == RR_RECORD_ENTER)
        enter(replay, time, message->name, name, leaf, details);
    else if (message->type == RR_RECORD_LEAVE)
        leave(replay, time, message->thread, (rr_open_span){.name = name, .key = message->name, .leaf = leaf},
              details);
    else if (has_room(replay))
        rr_stream_instant(&replay->stream, time, name, 0, details);
}

void rr_replay_message(rr_replay *replay, const rr_message *message, int64_t time) {
    if (message->type == RR_RECORD_STATE) {
        if (message->name <= RR_STATE_EXITED)
            rr_thread_table_set_state(&replay->thread_table, time, message->thread, message->name);
    } else if (message->type == RR_RECORD_FIBER) {
        rr_thread_table_use(&replay->thread_table, time, message->thread, message->fiber);
    } else if (message->type == RR_RECORD_FIBER_END) {
        rr_thread_table_end_fiber(&replay->thread_table, time, message->thread, message->fiber);
    } else {
        span_message(replay, message, time);
    }
    replay->stream.meta.records += rr_message_records(message->details.size);
}
