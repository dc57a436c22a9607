#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"

RR_INLINE uint64_t mix(uint64_t hash, const uint8_t *bytes, size_t size) {
    uint64_t word = 0;
    memcpy(&word, bytes, size);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15U;
    return hash ^ hash >> 29;
}

uint64_t rr_bytes_hash(rr_bytes bytes) {
    uint64_t hash = bytes.size;
    size_t at = 0;
    for (; at + sizeof hash <= bytes.size; at += sizeof hash) hash = mix(hash, bytes.data + at, sizeof hash);
    return at < bytes.size ? mix(hash, bytes.data + at, bytes.size - at) : hash;
}

uint8_t *rr_buffer_reserve(rr_buffer *buffer, size_t extra) {
    if (!buffer->data || buffer->size + extra > buffer->capacity)
        buffer->data = rr_grow(buffer->data, &buffer->capacity, RR_MAX(buffer->size + extra, 64), 1);
    return buffer->data + buffer->size;
}

void rr_buffer_append(rr_buffer *buffer, const void *bytes, size_t size) {
    if (size == 0) return;
    memcpy(rr_buffer_reserve(buffer, size), bytes, size);
    buffer->size += size;
}

void rr_buffer_byte(rr_buffer *buffer, uint8_t byte) {
    *rr_buffer_reserve(buffer, 1) = byte;
    buffer->size++;
}

void rr_buffer_string(rr_buffer *buffer, const char *string) {
    rr_buffer_append(buffer, string, strlen(string));
}

void rr_buffer_printf(rr_buffer *buffer, const char *format, ...) {
    for (size_t room = 128;;) {
        va_list arguments;
        va_start(arguments, format);
        int size = vsnprintf((char *)rr_buffer_reserve(buffer, room), room, format, arguments);
        va_end(arguments);
        if (size < 0) return;
        if ((size_t)size < room) {
            buffer->size += (size_t)size;
            return;
        }
        room = (size_t)size + 1;
    }
}

void rr_buffer_decimal(rr_buffer *buffer, int64_t value) {
    char digits[20];
    size_t at = sizeof digits;
    uint64_t rest = value < 0 ? 0 - (uint64_t)value : (uint64_t)value;
    do digits[--at] = (char)('0' + rest % 10);
    while (rest /= 10);
    if (value < 0) digits[--at] = '-';
    rr_buffer_append(buffer, digits + at, sizeof digits - at);
}

void rr_buffer_varint(rr_buffer *buffer, uint64_t value) {
    uint8_t *end = rr_varint_put(rr_buffer_reserve(buffer, RR_VARINT_MAX), value);
    buffer->size = (size_t)(end - buffer->data);
}

void rr_buffer_sized(rr_buffer *buffer, rr_bytes bytes) {
    rr_buffer_varint(buffer, bytes.size);
    rr_buffer_append(buffer, bytes.data, bytes.size);
}

const char *rr_buffer_terminated(rr_buffer *buffer) {
    *rr_buffer_reserve(buffer, 1) = '\0';
    return (const char *)buffer->data;
}

void rr_buffer_free(rr_buffer *buffer) {
    free(buffer->data);
    *buffer = (rr_buffer){0};
}

uint32_t rr_cursor_below(rr_cursor *cursor, uint64_t limit) {
    uint64_t value = rr_cursor_varint(cursor);
    if (value < limit) return (uint32_t)value;
    cursor->failed = true;
    return 0;
}

rr_bytes rr_cursor_take(rr_cursor *cursor, uint64_t size) {
    if (size > (uint64_t)(cursor->end - cursor->at)) cursor->failed = true;
    if (cursor->failed || size == 0) return (rr_bytes){0};
    cursor->at += size;
    return (rr_bytes){cursor->at - size, size};
}

rr_bytes rr_cursor_sized(rr_cursor *cursor) {
    return rr_cursor_take(cursor, rr_cursor_varint(cursor));
}
