/* The sockets behind the browser window. It serves one page, and talks to one copy of it at a time: the one
 * that connected last. A process has one server, and no call blocks but rr_server_wait. */
#ifndef RR_BROWSER_SERVER_H
#define RR_BROWSER_SERVER_H

#include "base/error.h"
#include "browser/connection.h"

/* `listen` is HOST:PORT, or NULL for any free port on loopback. The site's `access` is filled in. Gives the
 * page's address, or NULL. */
const char *rr_server_start(const char *listen, const rr_web_site *site, rr_error *error);

/* Serves what is due, first sleeping for up to `ns` until something is. */
void rr_server_wait(int64_t ns);

/* Ends the sleep. Any thread may call it. */
void rr_server_wake(void);

bool rr_server_has_page(void);

/* Does nothing while there is no page. */
void rr_server_send(rr_websocket_type type, rr_bytes message);

/* Tells the page that the window has closed. */
void rr_server_stop(void);

#endif
