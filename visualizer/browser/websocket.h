/* As much of RFC 6455 as a server needs whose one client sends only short, whole messages. A library would
 * keep the browser window from building with a C compiler alone. */
#ifndef RR_BROWSER_WEBSOCKET_H
#define RR_BROWSER_WEBSOCKET_H

#include "base/buffer.h"

/* docs/limits.md states it. */
enum { RR_MAX_PAGE_MESSAGE = 4096 };

typedef enum {
    RR_WEBSOCKET_INCOMPLETE = -2,
    RR_WEBSOCKET_REFUSED = -1,
    /* These are the protocol's opcodes. */
    RR_WEBSOCKET_MORE = 0,
    RR_WEBSOCKET_TEXT = 1,
    RR_WEBSOCKET_BINARY = 2,
    RR_WEBSOCKET_CLOSE = 8,
    RR_WEBSOCKET_PING = 9,
    RR_WEBSOCKET_PONG = 10,
} rr_websocket_type;

typedef struct {
    rr_websocket_type type;
    bool last; /* of its message */
    size_t size;
    rr_bytes payload; /* inside the input */
} rr_websocket_frame;

/* Appends the reply to a request with this Sec-WebSocket-Key. */
void rr_websocket_accept(rr_buffer *out, rr_bytes key);

/* Reads the frame that `input` starts with, and unmasks it in place. */
rr_websocket_frame rr_websocket_read(uint8_t *input, size_t size);

void rr_websocket_write(rr_buffer *out, rr_websocket_type type, rr_bytes payload);

#endif
