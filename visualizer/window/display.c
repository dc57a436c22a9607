#include "window/display.h"

#if defined(__APPLE__) || defined(_WIN32)
/* These have one display, which is always there. */
bool rr_has_display(void) {
    return true;
}

void rr_display_watch_x11(void) {}

void rr_display_check_wayland(void *display) {
    (void)display;
}
#else
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>

#include "base/error.h"

/* Two threads can find the display gone. Only one may run the exit handlers, so the other waits here. */
static int on_display_lost(void *display) {
    static pthread_mutex_t leaving = PTHREAD_MUTEX_INITIALIZER;
    (void)display;
    pthread_mutex_lock(&leaving);
    rr_say("the display has gone");
    exit(EXIT_FAILURE);
}

bool rr_has_display(void) {
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland);
}

void rr_display_watch_x11(void) {
    void *(*set_handler)(int (*)(void *)) = dlsym(RTLD_DEFAULT, "XSetIOErrorHandler");
    if (set_handler) set_handler(on_display_lost);
}

void rr_display_check_wayland(void *display) {
    void *library = display ? dlopen("libwayland-client.so.0", RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (!library) return;
    int (*error_of)(void *) = dlsym(library, "wl_display_get_error");
    int (*fd_of)(void *) = dlsym(library, "wl_display_get_fd");
    /* With no events asked for, only a hang-up or an error is reported. */
    if (error_of(display) || poll(&(struct pollfd){.fd = fd_of(display)}, 1, 0) > 0) on_display_lost(display);
    dlclose(library);
}
#endif
