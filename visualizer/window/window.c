#include "window/window.h"

const rr_window *rr_window_open(const rr_window_options *options, rr_font **font, rr_error *error) {
    if (options->renderer == RR_RENDERER_BROWSER ||
        (options->renderer == RR_RENDERER_BEST && !rr_native_window_built))
        return rr_window_open_browser(options, font, error);
    *font = rr_font_new(error);
    const rr_window *window = *font ? rr_window_open_native(options, error) : NULL;
    if (!window) rr_font_free(*font);
    return window;
}
