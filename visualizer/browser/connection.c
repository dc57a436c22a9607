#include "browser/connection.h"

enum { NORMAL_CLOSURE = 1000, PROTOCOL_ERROR = 1002 };

/* The policy lets the page reach nothing but its own WebSocket, and lets no other page frame it. */
static void reply(rr_connection *connection, const char *status, const char *type, rr_bytes body) {
    rr_buffer_printf(
        &connection->out,
        "HTTP/1.1 %s\r\nContent-Type: %s; charset=utf-8\r\nContent-Length: %zu\r\n"
        "Content-Security-Policy: default-src 'none'; script-src 'unsafe-inline'; "
        "style-src 'unsafe-inline'; img-src data:; connect-src 'self'; frame-ancestors 'none'\r\n"
        "Cache-Control: no-store\r\nReferrer-Policy: no-referrer\r\n"
        "X-Content-Type-Options: nosniff\r\nConnection: close\r\n\r\n",
        status, type, body.size);
    rr_buffer_append(&connection->out, body.data, body.size);
    connection->state = RR_CLOSING;
}

static void refuse(rr_connection *connection, const char *status, const char *reason) {
    reply(connection, status, "text/plain", rr_bytes_of(reason));
}

/* Returns the bytes used. */
static size_t take_request(rr_connection *connection, const rr_web_site *site) {
    rr_request request = rr_request_read(rr_buffer_bytes(&connection->in), &site->access);
    switch (request.verdict) {
    case RR_REQUEST_INCOMPLETE: break;
    case RR_REQUEST_PAGE: reply(connection, "200 OK", "text/html", site->page); break;
    case RR_REQUEST_WEBSOCKET:
        rr_websocket_accept(&connection->out, request.key);
        connection->state = RR_WEBSOCKET_OPEN;
        site->on_open();
        break;
    case RR_REQUEST_MALFORMED:
        refuse(connection, "400 Bad Request", "rrtrace serves one page, by GET.\n");
        break;
    case RR_REQUEST_TOO_LARGE:
        refuse(connection, "431 Request Header Fields Too Large", "The request is larger than 32 KiB.\n");
        break;
    case RR_REQUEST_FOREIGN:
        refuse(connection, "403 Forbidden",
               "The request is for another host, or from another site. Use localhost, or name the host with "
               "--listen.\n");
        break;
    case RR_REQUEST_NO_TOKEN:
        refuse(connection, "403 Forbidden", "Use the whole address that rrtrace printed, with its token.\n");
        break;
    }
    return request.size;
}

static void take_data(rr_connection *connection, const rr_web_site *site, const rr_websocket_frame *frame) {
    rr_buffer *message = &connection->message;
    rr_buffer_append(message, frame->payload.data, frame->payload.size);
    if (message->size > RR_MAX_PAGE_MESSAGE) {
        rr_connection_close(connection, PROTOCOL_ERROR);
    } else if (frame->last) {
        site->on_message(rr_buffer_bytes(message));
        message->size = 0;
    }
}

/* Returns the bytes used. */
static size_t take_frame(rr_connection *connection, const rr_web_site *site, size_t from) {
    rr_websocket_frame frame = rr_websocket_read(connection->in.data + from, connection->in.size - from);
    switch (frame.type) {
    case RR_WEBSOCKET_INCOMPLETE:
    case RR_WEBSOCKET_PONG: break;
    case RR_WEBSOCKET_REFUSED: rr_connection_close(connection, PROTOCOL_ERROR); break;
    case RR_WEBSOCKET_CLOSE: rr_connection_close(connection, NORMAL_CLOSURE); break;
    case RR_WEBSOCKET_PING:
        /* A client that does not read must not make the replies pile up. */
        if (connection->out.size == 0) rr_websocket_write(&connection->out, RR_WEBSOCKET_PONG, frame.payload);
        break;
    default: take_data(connection, site, &frame);
    }
    return frame.size;
}

void rr_connection_receive(rr_connection *connection, const rr_web_site *site, rr_bytes received) {
    if (connection->state == RR_CLOSING || received.size == 0) return;
    rr_buffer *in = &connection->in;
    rr_buffer_append(in, received.data, received.size);
    size_t used = connection->state == RR_AWAITING_REQUEST ? take_request(connection, site) : 0;
    for (size_t size = 1; size > 0 && connection->state == RR_WEBSOCKET_OPEN; used += size)
        size = take_frame(connection, site, used);
    in->size -= used;
    memmove(in->data, in->data + used, in->size);
}

void rr_connection_close(rr_connection *connection, uint16_t code) {
    const uint8_t payload[] = {code >> 8, code & 255};
    rr_websocket_write(&connection->out, RR_WEBSOCKET_CLOSE, (rr_bytes){payload, sizeof payload});
    connection->state = RR_CLOSING;
}

void rr_connection_free(rr_connection *connection) {
    rr_buffer_free(&connection->in);
    rr_buffer_free(&connection->out);
    rr_buffer_free(&connection->message);
}
