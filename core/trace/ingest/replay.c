#include "trace/ingest/replay.h"

#include "trace/ingest/pairing.h"
#include "trace/write/burst.h"
#include "wire/details.h"

enum { MAIN_THREAD = 1 };

void rr_replay_init(rr_replay *replay, rr_writer *writer, uint32_t process, int64_t time) {
    *replay = (rr_replay){.symbols = {.writer = writer}, .thread_table = {.stream = &replay->stream}};
    rr_stream_init(&replay->stream, writer, process, time);
}

void rr_replay_end(rr_replay *replay, int64_t time) {
    rr_stream_end(&replay->stream, time);
    rr_thread_table_free(&replay->thread_table);
    rr_symbols_free(&replay->symbols);
}

static void take_note(rr_replay *replay, rr_bytes fields) {
    const uint8_t *end = fields.size ? memchr(fields.data, 0, fields.size) : NULL;
    if (end)
        rr_writer_note(replay->stream.writer, replay->stream.meta.process, (const char *)fields.data,
                       (rr_bytes){end + 1, fields.size - (size_t)(end + 1 - fields.data)});
}

void rr_replay_log(rr_replay *replay, rr_bytes entries) {
    rr_log_entry entry;
    for (rr_cursor cursor = rr_cursor_over(entries); rr_region_next_entry(&cursor, &entry);) {
        if (entry.type == RR_LOG_NAME) rr_symbols_define(&replay->symbols, entry.id, entry.fields);
        if (entry.type == RR_LOG_THREAD_NAME)
            rr_thread_table_name_thread(&replay->thread_table, entry.id, entry.fields);
        if (entry.type == RR_LOG_NOTE) take_note(replay, entry.fields);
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

RR_INLINE void cut_to(rr_replay *replay, int64_t time, size_t kept) {
    if (RR_UNLIKELY(replay->stream.stack->open.count > kept))
        rr_thread_table_unwind(&replay->thread_table, replay->stream.stack, time, kept, RR_SPAN_CUT);
}

static bool has_room(rr_replay *replay) {
    if (RR_LIKELY(replay->stream.stack->open.count < RR_MAX_DEPTH)) return true;
    if (!replay->too_deep)
        rr_writer_note(replay->stream.writer, replay->stream.meta.process, "too_deep",
                       rr_bytes_of("Calls nested more than 1,048,576 deep are missing."));
    replay->too_deep = true;
    return false;
}

static void call(rr_replay *replay, int64_t time, uint64_t word) {
    const rr_stack *stack = replay->stream.stack;
    cut_to(replay, time, rr_kept_by_call(stack->open.items, stack->open.count, word));
    if (!has_room(replay)) return;
    rr_open_span *span =
        rr_stream_enter(&replay->stream, time, rr_symbols_name(&replay->symbols, rr_key_of(word)));
    span->key = rr_key_of(word);
    span->level = rr_level_of(word);
    span->leveled = true;
}

static void end_by(rr_replay *replay, int64_t time, rr_pairing pairing, rr_bytes details) {
    cut_to(replay, time, pairing.kept);
    if (pairing.ends) rr_stream_leave_with(&replay->stream, time, 0, details);
}

static RR_NOINLINE void return_from(rr_replay *replay, int64_t time, uint64_t word) {
    const rr_stack *stack = replay->stream.stack;
    uint32_t name = rr_symbols_name(&replay->symbols, rr_key_of(word));
    bool c_call = rr_writer_kind(replay->stream.writer, name) == RR_KIND_C_CALL;
    end_by(replay, time, rr_pair_return(stack->open.items, stack->open.count, word, c_call), (rr_bytes){0});
}

RR_INLINE void enter(rr_replay *replay, int64_t time, uint32_t key, uint32_t name, bool leaf,
                     rr_bytes details) {
    const rr_stack *stack = replay->stream.stack;
    cut_to(replay, time, rr_kept_by_enter(stack->open.items, stack->open.count, leaf));
    if (!has_room(replay)) return;
    rr_open_span *span = details.size ? rr_stream_enter_with(&replay->stream, time, name, 0, details)
                                      : rr_stream_enter(&replay->stream, time, name);
    span->key = key;
    span->leaf = leaf;
    if (stack->open.count > 1) rr_inherit_level(span, span - 1);
}

static RR_NOINLINE void leave(rr_replay *replay, int64_t time, uint32_t key, bool leaf, rr_bytes details) {
    const rr_stack *stack = replay->stream.stack;
    end_by(replay, time, rr_pair_leave(stack->open.items, stack->open.count, key, leaf), details);
}

RR_INLINE void leave_probe(rr_replay *replay, int64_t time, uint32_t key) {
    const rr_open_span *top = top_of(replay->stream.stack);
    if (RR_LIKELY(top && top->key == key))
        rr_stream_leave(&replay->stream, time);
    else
        leave(replay, time, key, false, (rr_bytes){0});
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
            if (RR_UNLIKELY(!rr_burst_can_leave(&burst) || !rr_returns_from(rr_burst_top(&burst), word)))
                break;
            rr_burst_leave(&burst, time);
            continue;
        }
        bool fits = rr_burst_is_empty(&burst) || rr_outlives_call(rr_burst_top(&burst), word);
        uint32_t name;
        if (RR_UNLIKELY((word & RR_TYPE_MASK) != RR_RECORD_CALL || !fits || !rr_burst_can_enter(&burst) ||
                        !rr_symbols_find(&replay->symbols, rr_key_of(word), &name)))
            break;
        rr_open_span span = rr_span_of_call(word);
        span.name = name;
        rr_burst_enter(&burst, time, span);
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
        uint32_t key = rr_key_of(record.word);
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
        leave(replay, time, message->name, leaf, details);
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
