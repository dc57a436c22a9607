/* Bytes: a borrowed view, a growable buffer to write, and a checked cursor to read. */
#ifndef RR_BASE_BUFFER_H
#define RR_BASE_BUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/compiler.h"

enum { RR_VARINT_MAX = 10 };

typedef struct {
    const uint8_t *data;
    size_t size;
} rr_bytes;

static inline rr_bytes rr_bytes_of(const char *string) {
    return (rr_bytes){(const uint8_t *)string, strlen(string)};
}

static inline bool rr_bytes_equal(rr_bytes a, rr_bytes b) {
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

uint64_t rr_bytes_hash(rr_bytes bytes);

/* A zeroed buffer is empty. It owns its data until rr_buffer_free. */
typedef struct {
    uint8_t *data;
    size_t size, capacity;
} rr_buffer;

/* Makes room for `extra` more bytes and gives their address. The size stays as it is. */
uint8_t *rr_buffer_reserve(rr_buffer *buffer, size_t extra);
void rr_buffer_append(rr_buffer *buffer, const void *bytes, size_t size);
void rr_buffer_byte(rr_buffer *buffer, uint8_t byte);
void rr_buffer_string(rr_buffer *buffer, const char *string);
void rr_buffer_printf(rr_buffer *buffer, const char *format, ...) RR_PRINTF(2, 3);
void rr_buffer_decimal(rr_buffer *buffer, int64_t value);
void rr_buffer_varint(rr_buffer *buffer, uint64_t value);
/* The size as a varint, then the bytes. */
void rr_buffer_sized(rr_buffer *buffer, rr_bytes bytes);
/* The contents with a NUL after them, valid until the next write. */
const char *rr_buffer_terminated(rr_buffer *buffer);
void rr_buffer_free(rr_buffer *buffer);

static inline rr_bytes rr_buffer_bytes(const rr_buffer *buffer) {
    return (rr_bytes){buffer->data, buffer->size};
}

/* Writes LEB128 and returns the address after it. */
RR_INLINE uint8_t *rr_varint_put(uint8_t *to, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *to++ = (uint8_t)(value | 0x80);
    *to = (uint8_t)value;
    return to + 1;
}

static inline uint64_t rr_zigzag(int64_t value) {
    return ((uint64_t)value << 1) ^ (uint64_t)(value >> 63);
}

static inline int64_t rr_unzigzag(uint64_t value) {
    return (int64_t)((value >> 1) ^ (0 - (value & 1)));
}

/* Reading past the end gives zeros and sets `failed`, so a decoder checks once, when it is done. */
typedef struct {
    const uint8_t *at, *end;
    bool failed;
} rr_cursor;

static inline rr_cursor rr_cursor_over(rr_bytes bytes) {
    return (rr_cursor){bytes.data, bytes.size ? bytes.data + bytes.size : bytes.data, false};
}

static inline bool rr_cursor_more(const rr_cursor *cursor) {
    return cursor->at != cursor->end && !cursor->failed;
}

RR_INLINE uint64_t rr_cursor_varint(rr_cursor *cursor) {
    if (RR_LIKELY(cursor->at != cursor->end && *cursor->at < 0x80)) return *cursor->at++;
    uint64_t value = 0;
    for (unsigned shift = 0; cursor->at != cursor->end && shift < 64; shift += 7) {
        uint8_t byte = *cursor->at++;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return value;
    }
    cursor->failed = true;
    return 0;
}

/* A varint that must be below `limit`. */
uint32_t rr_cursor_below(rr_cursor *cursor, uint64_t limit);
rr_bytes rr_cursor_take(rr_cursor *cursor, uint64_t size);
/* What rr_buffer_sized wrote. */
rr_bytes rr_cursor_sized(rr_cursor *cursor);

#endif
