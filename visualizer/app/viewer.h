/* A window with a trace in it, and the loop that keeps it drawn. It sleeps until something changes.
 *
 * A call into a window library or a driver can block for any time. So another thread follows the growing
 * file, and the lock that the two share is never held across such a call. */
#ifndef RR_APP_VIEWER_H
#define RR_APP_VIEWER_H

#include "cli/command.h"
#include "ui/ui.h"
#include "window/window.h"

typedef struct {
    rr_renderer renderer;
    const char *listen;
    int width, height;
    double scale; /* 0 for the screen's */
    bool light;
    bool recorded_here; /* this process's collector calls rr_viewer_grown, so the file need not be polled */

    /* These may be NULL. They are called on any thread, which has the UI to itself meanwhile. */
    void (*after_growth)(rr_ui *ui);
    void (*on_lost)(rr_ui *ui); /* the window is gone, though the user did not close it */
} rr_viewer_options;

/* The path of this program, which main sets. */
extern const char *rr_program;

#define RR_RENDERER_OPTION(value)                                                                            \
    { "--renderer", "NAME", "vulkan, sdl or browser; default: the first that works here", (value) }
#define RR_LISTEN_OPTION(value)                                                                              \
    { "--listen", "HOST:PORT", "where a browser reaches the window; default: loopback", (value) }

/* The default options with a --renderer and a --listen, which may be NULL. */
rr_viewer_options rr_viewer_defaults(const rr_command *command, const char *renderer, const char *listen);

/* The title for a file: its name without the folders. */
const char *rr_viewer_title(const char *path);

bool rr_viewer_open(const rr_viewer_options *options, rr_error *error);

/* For the user to open in a browser, or NULL. */
const char *rr_viewer_address(void);

/* Takes over the trace, in place of any before it. The UI is the caller's to use until rr_viewer_run. */
rr_ui *rr_viewer_show(rr_trace *trace, const char *title);

/* Runs until the user closes the window, or no back end can draw. Then frees everything. */
bool rr_viewer_run(rr_error *error);

/* Says that the file has grown. Any thread may call it at any time. */
void rr_viewer_grown(void);

#endif
