/* The rules by which a record begins or ends a span on a fiber's stack. The replay and the flight recorder's
 * digest both go by them. Each takes the open spans, outermost first, and changes nothing. */
#ifndef RR_TRACE_INGEST_PAIRING_H
#define RR_TRACE_INGEST_PAIRING_H

#include "trace/write/stream.h"
#include "wire/record.h"

enum { RR_LEVEL_SHIFT = 8 };

RR_INLINE uint32_t rr_key_of(uint64_t word) {
    return (uint32_t)(word >> 32);
}

/* In the high bits, so that differences wrap as levels do. */
RR_INLINE uint32_t rr_level_of(uint64_t word) {
    return (uint32_t)word >> RR_LEVEL_SHIFT << RR_LEVEL_SHIFT;
}

/* Positive if `level` is deeper than the span. */
RR_INLINE int32_t rr_level_below(const rr_open_span *span, uint32_t level) {
    return (int32_t)(level - span->level);
}

/* Whether a span is still open at a CALL. The call proves that all frames above its reported caller are gone,
 * returns or not. */
RR_INLINE bool rr_outlives_call(const rr_open_span *span, uint64_t word) {
    uint32_t silent = (uint8_t)word >> RR_SILENT_SHIFT;
    uint32_t vacated =
        (rr_level_of(word) - ((silent * RR_LEVEL_FRAME + 1) << RR_LEVEL_SHIFT)) | 1 << RR_LEVEL_SHIFT;
    return !span->leaf && (rr_level_below(span, vacated) > 0 || !span->leveled);
}

/* The usual RETURN, which ends the top span. */
RR_INLINE bool rr_returns_from(const rr_open_span *span, uint64_t word) {
    return span->key == rr_key_of(word) && span->level == rr_level_of(word);
}

RR_INLINE rr_open_span rr_span_of_call(uint64_t word) {
    return (rr_open_span){.key = rr_key_of(word), .level = rr_level_of(word), .leveled = true};
}

/* A span without a level has its parent's, so whatever stands on a frame goes with it. */
RR_INLINE void rr_inherit_level(rr_open_span *span, const rr_open_span *parent) {
    span->level = parent->level;
    span->leveled = parent->leveled;
}

/* What a record does to a stack: all but `kept` spans are cut, and then, if `ends`, the top one ends. */
typedef struct {
    size_t kept;
    bool ends;
} rr_pairing;

RR_INLINE size_t rr_kept_by_call(const rr_open_span *spans, size_t count, uint64_t word) {
    while (count && !rr_outlives_call(&spans[count - 1], word)) count--;
    return count;
}

RR_INLINE size_t rr_kept_by_enter(const rr_open_span *spans, size_t count, bool leaf) {
    while (!leaf && count && RR_UNLIKELY(spans[count - 1].leaf)) count--;
    return count;
}

rr_pairing rr_pair_return(const rr_open_span *spans, size_t count, uint64_t word, bool c_call);
rr_pairing rr_pair_leave(const rr_open_span *spans, size_t count, uint32_t key, bool leaf);

#endif
