/* A window with a trace in it, and the loop that keeps it drawn. It sleeps until something changes. */
#ifndef RR_APP_VIEWER_H
#define RR_APP_VIEWER_H

#include "cli/command.h"
#include "ui/ui.h"
#include "window/window.h"

typedef struct {
    rr_renderer renderer;
    int width, height;
    double scale; /* 0 for the screen's */
    bool light;
    bool recorded_here; /* this process's collector calls rr_viewer_grown, so the file need not be polled */
    void (*after_growth)(rr_ui *ui); /* may be NULL */
} rr_viewer_options;

/* The path of this program, which main sets. */
extern const char *rr_program;

#define RR_RENDERER_OPTION(value)                                                                            \
    { "--renderer", "vulkan|sdl", "default: Vulkan where there is a GPU, else SDL2", (value) }

/* The default options with a --renderer, which may be NULL. */
rr_viewer_options rr_viewer_defaults(const rr_command *command, const char *renderer);

/* The title for a file: its name without the folders. */
const char *rr_viewer_title(const char *path);

bool rr_viewer_open(const rr_viewer_options *options, rr_error *error);

/* Takes over the trace, in place of any before it. */
rr_ui *rr_viewer_show(rr_trace *trace, const char *title);

/* Runs until the user closes the window, or drawing fails. Then frees everything. */
bool rr_viewer_run(rr_error *error);

/* Says that the file has grown. Any thread may call it at any time. */
void rr_viewer_grown(void);

#endif
