/* Adds a run of plain entries and exits to a stream's stack in use, with the stream's place held in
 * registers. Nearly every record takes this path, so the collector's speed depends on it. Nothing else may
 * touch the stream between rr_burst_begin and rr_burst_end. */
#ifndef RR_TRACE_WRITE_BURST_H
#define RR_TRACE_WRITE_BURST_H

#include "trace/write/stream.h"
#include "wire/limits.h"

typedef struct {
    uint8_t *ops, *times;
    int64_t time;
    rr_open_span *above; /* the open spans */
    const rr_open_span *bottom, *ceiling;
} rr_burst;

/* Returns how many ops the burst may add. */
RR_INLINE size_t rr_burst_begin(rr_burst *burst, const rr_stream *stream) {
    const rr_stack *stack = stream->stack;
    rr_open_span *spans = stack->open.items;
    *burst = (rr_burst){stream->ops_at, stream->times_at,
                        stream->time,   spans + stack->open.count,
                        spans,          spans + RR_MIN(stack->open.capacity, RR_MAX_DEPTH)};
    return stream->room;
}

RR_INLINE void rr_burst_end(const rr_burst *burst, rr_stream *stream, size_t ops) {
    stream->ops_at = burst->ops;
    stream->times_at = burst->times;
    stream->time = burst->time;
    stream->room -= (uint32_t)ops;
    stream->stack->open.count = (size_t)(burst->above - burst->bottom);
}

/* Whether a number takes one byte or two is past predicting, so this has no branch for it. It may spoil the
 * byte after the number. */
RR_INLINE uint8_t *rr_burst_varint(uint8_t *to, uint64_t value) {
    if (RR_UNLIKELY(value >> 14)) return rr_varint_put(to, value);
    uint64_t more = (value + 0x3f80) >> 14;
    uint16_t bytes = (uint16_t)(value + (value & 0x3f80) + (more << 7));
    memcpy(to, &bytes, sizeof bytes);
    return to + 1 + more;
}

RR_INLINE void rr_burst_advance(rr_burst *burst, int64_t time) {
    time = RR_MAX(time, burst->time);
    burst->times = rr_burst_varint(burst->times, (uint64_t)(time - burst->time));
    burst->time = time;
}

RR_INLINE bool rr_burst_is_empty(const rr_burst *burst) {
    return burst->above == burst->bottom;
}

RR_INLINE const rr_open_span *rr_burst_top(const rr_burst *burst) {
    return burst->above - 1;
}

RR_INLINE bool rr_burst_can_enter(const rr_burst *burst) {
    return burst->above != burst->ceiling;
}

RR_INLINE bool rr_burst_can_leave(const rr_burst *burst) {
    return !rr_burst_is_empty(burst) && rr_burst_top(burst)->details_size == 0;
}

/* `span` has no flags or details, and its start is filled in here. */
RR_INLINE void rr_burst_enter(rr_burst *burst, int64_t time, rr_open_span span) {
    rr_burst_advance(burst, time);
    burst->ops = rr_burst_varint(burst->ops, RR_OP_ENTER + (uint64_t)span.name);
    span.start = burst->time;
    *burst->above++ = span;
}

RR_INLINE void rr_burst_leave(rr_burst *burst, int64_t time) {
    rr_burst_advance(burst, time);
    *burst->ops++ = RR_OP_LEAVE;
    burst->above--;
}

#endif
