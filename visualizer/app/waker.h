/* Wakes the window on behalf of other threads. A window library ends whichever thread calls it after the
 * display has gone, and that must never be the collector's. */
#ifndef RR_APP_WAKER_H
#define RR_APP_WAKER_H

#include "window/window.h"

void rr_waker_start(const rr_window *window);

/* Any thread may call it at any time. */
void rr_waker_ring(void);

/* Call before closing the window. */
void rr_waker_stop(void);

#endif
