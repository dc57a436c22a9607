/* Built in place of all that needs GLFW, SDL2, FreeType or libpng, where one of them is missing. */
#include <errno.h>

#include "draw/raster.h"
#include "window/window.h"

const bool rr_native_window_built = false;

static void *missing(rr_error *error) {
    rr_fail(error, "only --renderer browser was built (`rrtrace doctor` says what the rest takes)");
    return NULL;
}

rr_font *rr_font_new(rr_error *error) {
    return missing(error);
}

bool rr_raster_png(const rr_draw_list *list, FILE *file) {
    (void)list, (void)file;
    errno = ENOTSUP;
    return false;
}

const rr_window *rr_window_open_native(const rr_window_options *options, rr_error *error) {
    (void)options;
    return missing(error);
}

const rr_window *rr_window_replace(const rr_window *failed, rr_window_size size, rr_error *error) {
    (void)size, (void)error;
    failed->close();
    return NULL;
}
