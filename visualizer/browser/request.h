/* Decides what an HTTP request gets. It reads bytes and touches no socket. */
#ifndef RR_BROWSER_REQUEST_H
#define RR_BROWSER_REQUEST_H

#include "base/buffer.h"

/* docs/limits.md states it. It leaves room for the cookies of other programs on localhost. */
enum { RR_MAX_REQUEST = 32 << 10 };

/* Who may see the window. */
typedef struct {
    const char *token;
    const char *host;     /* as the user gave it. Loopback's names are always accepted too */
    bool every_interface; /* then so is any numeric address */
} rr_access;

typedef enum {
    RR_REQUEST_INCOMPLETE,
    RR_REQUEST_PAGE,
    RR_REQUEST_WEBSOCKET,
    RR_REQUEST_MALFORMED,
    RR_REQUEST_TOO_LARGE,
    RR_REQUEST_FOREIGN,
    RR_REQUEST_NO_TOKEN,
} rr_request_verdict;

typedef struct {
    rr_request_verdict verdict;
    size_t size;  /* of its head */
    rr_bytes key; /* a WebSocket's, inside the input */
} rr_request;

rr_request rr_request_read(rr_bytes input, const rr_access *access);

#endif
