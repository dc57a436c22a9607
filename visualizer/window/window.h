/* A window on the screen that shows draw lists and reports input. There is one file for each back end. */
#ifndef RR_WINDOW_WINDOW_H
#define RR_WINDOW_WINDOW_H

#include "base/error.h"
#include "draw/font.h"
#include "ui/input.h"

typedef enum { RR_RENDERER_BEST, RR_RENDERER_VULKAN, RR_RENDERER_SDL, RR_RENDERER_BROWSER } rr_renderer;

typedef struct {
    rr_renderer renderer;
    int width, height; /* before the screen's scale; cut to fit the screen */
    void (*on_input)(const rr_input *input);
    const char *listen; /* for the browser: HOST:PORT, or NULL for loopback */
} rr_window_options;

/* In pixels. The width is 0 while nothing of the window can be seen. */
typedef struct {
    int width, height;
    double scale;
} rr_window_size;

/* A process has one window. */
typedef struct {
    /* Reports input, first sleeping for up to `ns` until there is some. A negative time is for ever. */
    void (*wait)(int64_t ns);
    /* Ends the sleep. Any thread may call it while the window is open. */
    void (*wake)(void);
    rr_window_size (*size)(void);
    bool (*show)(const rr_draw_list *list, rr_error *error);
    void (*set_title)(const char *title);
    /* Sets what the user's copy key puts on the clipboard. */
    void (*offer_copy)(const char *text);
    void (*close)(void);
    const char *address; /* for a browser to open, or NULL if the window is on the screen already */
} rr_window;

/* NULL on failure. It also gives the font to draw with, which the caller frees. */
const rr_window *rr_window_open(const rr_window_options *options, rr_font **font, rr_error *error);

/* Closes a window whose `show` failed with `error`, and opens one of that size on the next back end. NULL if
 * there is none. */
const rr_window *rr_window_replace(const rr_window *failed, rr_window_size size, rr_error *error);

/* For rr_window_open. */
extern const bool rr_native_window_built;
const rr_window *rr_window_open_browser(const rr_window_options *options, rr_font **font, rr_error *error);
const rr_window *rr_window_open_native(const rr_window_options *options, rr_error *error);
const rr_window *rr_window_open_glfw(const rr_window_options *options, rr_error *error);
const rr_window *rr_window_open_sdl(const rr_window_options *options, double scale, rr_error *error);
double rr_window_desktop_scale(void);

#endif
