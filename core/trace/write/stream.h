/* One process's events on their way into chunks. The stream keeps each track's open spans, because a chunk
 * must repeat them to stand alone. Times never go back: an earlier one is taken as the latest so far.
 *
 *   rr_stream_init(&stream, writer, process, 0);
 *   rr_stream_use(&stream, &stack);              // rr_stack stack = {.track = rr_writer_track(...)};
 *   rr_stream_enter(&stream, 100, name);
 *   rr_stream_leave(&stream, 250);
 *   rr_stream_end(&stream, 300);
 *   rr_stack_free(&stack);
 */
#ifndef RR_TRACE_WRITE_STREAM_H
#define RR_TRACE_WRITE_STREAM_H

#include "base/memory.h"
#include "trace/write/writer.h"

typedef struct {
    int64_t start;
    uint32_t name;
    uint32_t flags;
    uint32_t details_size; /* its details are the last bytes of the stack's */
    uint32_t key, level;   /* the caller's own */
    bool leveled, leaf;    /* likewise */
} rr_open_span;

typedef struct {
    uint32_t track;
    bool paused;
    uint64_t written_in; /* the last chunk that holds its open spans */
    RR_ARRAY(rr_open_span) open;
    rr_buffer details;
} rr_stack;

typedef struct {
    rr_writer *writer;
    rr_stack *stack; /* in use; set it to NULL before freeing that stack */
    uint8_t *ops_at, *times_at;
    int64_t time;
    uint32_t room; /* ops until the chunk is full; 0 also when the stack in use has not been named in it */
    uint32_t room_held;
    uint64_t chunk;     /* counts from 1 */
    bool muted;         /* chunks are thrown away */
    rr_chunk_meta meta; /* add to `records` and `dropped` as they are taken in */
    uint64_t records_written;
    uint8_t *ops, *times;
    rr_buffer extras;
} rr_stream;

void rr_stream_init(rr_stream *stream, rr_writer *writer, uint32_t process, int64_t time);

/* Later events belong to `stack`. */
void rr_stream_use(rr_stream *stream, rr_stack *stack);

rr_open_span *rr_stream_enter_with(rr_stream *stream, int64_t time, uint32_t name, uint32_t flags,
                                   rr_bytes details);
void rr_stream_leave_with(rr_stream *stream, int64_t time, uint32_t flags, rr_bytes details);
void rr_stream_instant(rr_stream *stream, int64_t time, uint32_t name, uint32_t flags, rr_bytes details);
void rr_stream_pause(rr_stream *stream, int64_t time, bool paused);

/* Writes the events so far as a chunk, if there are any. */
void rr_stream_flush(rr_stream *stream);

/* Flushes, marks the process as ended and frees the stream. Open spans stay open. */
void rr_stream_end(rr_stream *stream, int64_t time);

void rr_stack_free(rr_stack *stack);

/* Starts a new chunk if need be, and names the stack in use in it. */
void rr_stream_make_room(rr_stream *stream);

RR_INLINE void rr_stream_op(rr_stream *stream, int64_t time, uint32_t op) {
    if (RR_UNLIKELY(stream->room == 0)) rr_stream_make_room(stream);
    stream->room--;
    int64_t before = stream->time;
    stream->time = RR_MAX(time, before);
    uint8_t *times_at = stream->times_at;
    uint64_t elapsed = (uint64_t)(stream->time - before);
    uint8_t *ops_at = rr_varint_put(stream->ops_at, op);
    stream->times_at = rr_varint_put(times_at, elapsed);
    stream->ops_at = ops_at;
}

RR_INLINE rr_open_span *rr_stream_push(rr_stream *stream, uint32_t name) {
    rr_open_span *span = RR_PUSH(stream->stack->open);
    *span = (rr_open_span){.start = stream->time, .name = name};
    return span;
}

RR_INLINE void rr_stream_pop(rr_stream *stream) {
    rr_stack *stack = stream->stack;
    stack->details.size -= stack->open.items[--stack->open.count].details_size;
}

RR_INLINE rr_open_span *rr_stream_enter(rr_stream *stream, int64_t time, uint32_t name) {
    rr_stream_op(stream, time, RR_OP_ENTER + name);
    return rr_stream_push(stream, name);
}

/* The stack in use must have an open span. */
RR_INLINE void rr_stream_leave(rr_stream *stream, int64_t time) {
    rr_stream_op(stream, time, RR_OP_LEAVE);
    rr_stream_pop(stream);
}

#endif
