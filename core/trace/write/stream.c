#include "trace/write/stream.h"

#include "wire/limits.h"

/* An ENTER op takes up to 4 bytes, and a TRACK op may come before each. A burst spoils one more. */
enum { OPS_SIZE = RR_CHUNK_EVENTS * 6 + 2, TIMES_SIZE = RR_CHUNK_EVENTS * RR_VARINT_MAX };

/* Just under a power of two, so that the last details do not double the buffer. */
enum { EXTRAS_TARGET = (2 << 20) - 4 * RR_MAX_DETAILS, REPEATED_DETAILS_LIMIT = 16 << 20 };

static void begin_chunk(rr_stream *stream) {
    stream->ops_at = stream->ops;
    stream->times_at = stream->times;
    stream->extras.size = 0;
    stream->room = 0;
    stream->room_held = RR_CHUNK_EVENTS;
    stream->chunk++;
    stream->meta.begin = stream->time;
    stream->meta.records = stream->meta.dropped = 0;
}

void rr_stream_init(rr_stream *stream, rr_writer *writer, uint32_t process, int64_t time) {
    *stream = (rr_stream){.writer = writer,
                          .time = time,
                          .meta = {.process = process},
                          .ops = rr_alloc(OPS_SIZE),
                          .times = rr_alloc(TIMES_SIZE)};
    begin_chunk(stream);
}

static void write_chunk(rr_stream *stream) {
    if (!stream->muted) {
        const rr_bytes columns[RR_COLUMNS] = {{stream->ops, (size_t)(stream->ops_at - stream->ops)},
                                              {stream->times, (size_t)(stream->times_at - stream->times)},
                                              rr_buffer_bytes(&stream->extras)};
        stream->meta.end = stream->time;
        rr_writer_chunk(stream->writer, &stream->meta, columns);
        stream->meta.sequence++;
        if (!rr_writer_failure(stream->writer))
            stream->records_written += stream->meta.records + stream->meta.dropped;
    }
    begin_chunk(stream);
}

void rr_stream_flush(rr_stream *stream) {
    if (stream->ops_at != stream->ops || stream->muted) write_chunk(stream);
}

void rr_stream_end(rr_stream *stream, int64_t time) {
    stream->time = RR_MAX(time, stream->time);
    write_chunk(stream);
    rr_writer_process_end(stream->writer, stream->meta.process, stream->time);
    free(stream->ops);
    free(stream->times);
    rr_buffer_free(&stream->extras);
}

/* Sends the next op through rr_stream_make_room. */
static void hold_room(rr_stream *stream) {
    stream->room_held += stream->room;
    stream->room = 0;
}

void rr_stream_use(rr_stream *stream, rr_stack *stack) {
    if (stream->stack == stack) return;
    stream->stack = stack;
    hold_room(stream);
}

static void repeat_open_spans(rr_stream *stream, const rr_stack *stack) {
    rr_buffer *extras = &stream->extras;
    rr_buffer_varint(extras, stack->paused);
    rr_buffer_varint(extras, stack->open.count);
    rr_cursor details = rr_cursor_over(rr_buffer_bytes(&stack->details));
    for (size_t depth = 0; depth < stack->open.count; depth++) {
        const rr_open_span *span = &stack->open.items[depth];
        rr_bytes own = rr_cursor_take(&details, span->details_size);
        rr_buffer_varint(extras, span->name);
        rr_buffer_varint(extras, span->flags);
        rr_buffer_varint(extras, (uint64_t)(stream->time - span->start));
        rr_buffer_sized(extras, extras->size < REPEATED_DETAILS_LIMIT ? own : (rr_bytes){0});
    }
}

void rr_stream_make_room(rr_stream *stream) {
    if (stream->room_held == 0 || stream->extras.size >= EXTRAS_TARGET) write_chunk(stream);
    stream->room = stream->room_held;
    stream->room_held = 0;

    rr_stack *stack = stream->stack;
    bool first = stack->written_in != stream->chunk;
    stack->written_in = stream->chunk;
    *stream->ops_at++ = first ? RR_OP_TRACK_FIRST : RR_OP_TRACK;
    rr_buffer_varint(&stream->extras, stack->track);
    if (first) repeat_open_spans(stream, stack);
}

static void add_operands(rr_stream *stream, uint32_t flags, rr_bytes details) {
    rr_buffer_varint(&stream->extras, flags & RR_SPAN_STORED_FLAGS);
    rr_buffer_sized(&stream->extras, details);
    if (stream->extras.size >= EXTRAS_TARGET) hold_room(stream);
}

rr_open_span *rr_stream_enter_with(rr_stream *stream, int64_t time, uint32_t name, uint32_t flags,
                                   rr_bytes details) {
    flags &= RR_SPAN_STORED_FLAGS;
    if (!flags && !details.size) return rr_stream_enter(stream, time, name);
    rr_stream_op(stream, time, RR_OP_ENTER_WITH);
    rr_buffer_varint(&stream->extras, name);
    add_operands(stream, flags, details);
    rr_open_span *span = rr_stream_push(stream, name);
    span->flags = flags;
    span->details_size = (uint32_t)details.size;
    rr_buffer_append(&stream->stack->details, details.data, details.size);
    return span;
}

void rr_stream_leave_with(rr_stream *stream, int64_t time, uint32_t flags, rr_bytes details) {
    bool plain = !(flags & RR_SPAN_STORED_FLAGS) && !details.size;
    rr_stream_op(stream, time, plain ? RR_OP_LEAVE : RR_OP_LEAVE_WITH);
    if (!plain) add_operands(stream, flags, details);
    rr_stream_pop(stream);
}

void rr_stream_instant(rr_stream *stream, int64_t time, uint32_t name, uint32_t flags, rr_bytes details) {
    rr_stream_op(stream, time, RR_OP_INSTANT);
    rr_buffer_varint(&stream->extras, name);
    add_operands(stream, flags, details);
}

void rr_stream_pause(rr_stream *stream, int64_t time, bool paused) {
    if (stream->stack->paused == paused) return;
    rr_stream_op(stream, time, paused ? RR_OP_PAUSE : RR_OP_RESUME);
    stream->stack->paused = paused;
}

void rr_stack_free(rr_stack *stack) {
    free(stack->open.items);
    rr_buffer_free(&stack->details);
    *stack = (rr_stack){0};
}
