/* Chooses between the two back ends that need a display. */
#include "window/display.h"
#include "window/window.h"

const bool rr_native_window_built = true;

static rr_window_options opened_with;
static const rr_window *with_vulkan;

const rr_window *rr_window_open_native(const rr_window_options *options, rr_error *error) {
    if (!rr_has_display()) {
        rr_fail(error, "there is no display: neither DISPLAY nor WAYLAND_DISPLAY is set");
        return NULL;
    }
    rr_display_watch_x11();
    opened_with = *options;
    if (options->renderer != RR_RENDERER_SDL) {
        with_vulkan = rr_window_open_glfw(options, error);
        if (with_vulkan || options->renderer == RR_RENDERER_VULKAN) return with_vulkan;
    }
    return rr_window_open_sdl(options, rr_window_desktop_scale(), error);
}

const rr_window *rr_window_replace(const rr_window *failed, rr_window_size size, rr_error *error) {
    failed->close();
    if (failed != with_vulkan) return NULL;
    opened_with.width = (int)(size.width / size.scale);
    opened_with.height = (int)(size.height / size.scale);
    rr_error first = *error, second;
    const rr_window *window = rr_window_open_sdl(&opened_with, rr_window_desktop_scale(), &second);
    if (!window) rr_fail(error, "%s, and SDL2 %s", first.message, second.message);
    return window;
}
