/* The display server. If it goes away, the process ends through exit(), whose handlers keep what must be
 * kept. */
#ifndef RR_WINDOW_DISPLAY_H
#define RR_WINDOW_DISPLAY_H

#include <stdbool.h>

/* Whether the environment names one. It may still not answer. */
bool rr_has_display(void);

/* Call before opening a window. */
void rr_display_watch_x11(void);

/* The window libraries report a Wayland compositor that has gone as if the user had closed the window. This
 * returns only if it is still there. `display` is a wl_display, or NULL on another system. */
void rr_display_check_wayland(void *display);

#endif
