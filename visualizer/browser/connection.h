/* One client, from its request to its last WebSocket message: bytes go in, and bytes come out. */
#ifndef RR_BROWSER_CONNECTION_H
#define RR_BROWSER_CONNECTION_H

#include "browser/request.h"
#include "browser/websocket.h"

typedef struct {
    rr_access access;
    rr_bytes page;
    void (*on_open)(void); /* a client has become a WebSocket */
    void (*on_message)(rr_bytes message);
} rr_web_site;

/* A zeroed one awaits its request. */
typedef struct {
    enum { RR_AWAITING_REQUEST, RR_WEBSOCKET_OPEN, RR_CLOSING /* once `out` is sent */ } state;
    rr_buffer in, out, message;
} rr_connection;

void rr_connection_receive(rr_connection *connection, const rr_web_site *site, rr_bytes received);

/* Ends a WebSocket with one of the protocol's status codes. */
void rr_connection_close(rr_connection *connection, uint16_t code);

void rr_connection_free(rr_connection *connection);

#endif
