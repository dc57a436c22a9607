#include "window/window.h"

#include <dlfcn.h>
#include <pthread.h>

/* Two threads can find the display gone. Only one may run the exit handlers, so the other waits here. */
static int on_display_lost(void *display) {
    static pthread_mutex_t leaving = PTHREAD_MUTEX_INITIALIZER;
    (void)display;
    pthread_mutex_lock(&leaving);
    rr_say("the display has gone");
    exit(EXIT_FAILURE);
}

bool rr_has_display(void) {
#ifdef __APPLE__
    return true;
#else
    const char *x11 = getenv("DISPLAY"), *wayland = getenv("WAYLAND_DISPLAY");
    return (x11 && *x11) || (wayland && *wayland);
#endif
}

const rr_window *rr_window_open(const rr_window_options *options, rr_error *error) {
    if (!rr_has_display()) {
        rr_fail(error, "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set");
        return NULL;
    }
    void *(*set_handler)(int (*)(void *)) = dlsym(RTLD_DEFAULT, "XSetIOErrorHandler");
    if (set_handler) set_handler(on_display_lost);
    if (options->renderer != RR_RENDERER_SDL) {
        const rr_window *window = rr_window_open_glfw(options, error);
        if (window || options->renderer == RR_RENDERER_VULKAN) return window;
    }
    return rr_window_open_sdl(options, rr_window_desktop_scale(), error);
}
