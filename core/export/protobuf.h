/* As much of the protobuf wire format as it takes to write a message. */
#ifndef RR_EXPORT_PROTOBUF_H
#define RR_EXPORT_PROTOBUF_H

#include "base/buffer.h"

enum { RR_PROTO_VARINT = 0, RR_PROTO_FIXED64 = 1, RR_PROTO_SIZED = 2 };

static inline void rr_proto_number(rr_buffer *out, unsigned field, uint64_t value) {
    uint8_t *at = rr_buffer_reserve(out, (size_t)2 * RR_VARINT_MAX);
    out->size += (size_t)(rr_varint_put(rr_varint_put(at, field << 3 | RR_PROTO_VARINT), value) - at);
}

static inline void rr_proto_double(rr_buffer *out, unsigned field, double value) {
    rr_buffer_varint(out, field << 3 | RR_PROTO_FIXED64);
    rr_buffer_append(out, &value, sizeof value);
}

static inline void rr_proto_bytes(rr_buffer *out, unsigned field, rr_bytes bytes) {
    rr_buffer_varint(out, field << 3 | RR_PROTO_SIZED);
    rr_buffer_sized(out, bytes);
}

/* Begins a message, a string or a packed list. Append its contents, then give the result to rr_proto_close.
 */
static inline size_t rr_proto_open(rr_buffer *out, unsigned field) {
    uint8_t *at = rr_buffer_reserve(out, RR_VARINT_MAX + 1);
    return out->size += (size_t)(rr_varint_put(at, field << 3 | RR_PROTO_SIZED) - at) + 1;
}

/* One byte was left for the size, which is nearly always enough. */
static inline void rr_proto_close(rr_buffer *out, size_t start) {
    uint8_t prefix[RR_VARINT_MAX];
    size_t size = out->size - start, extra = (size_t)(rr_varint_put(prefix, size) - prefix) - 1;
    if (extra) {
        rr_buffer_reserve(out, extra);
        memmove(out->data + start + extra, out->data + start, size);
        out->size += extra;
    }
    rr_varint_put(out->data + start - 1, size);
}

#endif
