/* A window with a trace in it, and the loop that keeps it drawn. It sleeps until something changes. */
#ifndef RR_VIEWER_H
#define RR_VIEWER_H

#include "cli/command.h"
#include "ui/ui.h"
#include "window/window.h"

typedef struct {
    rr_renderer renderer;
    int width, height;
    double scale; /* 0 for the screen's */
    bool light;
    bool recorded_here; /* this process's recorder calls rr_viewer_grown, so the file need not be polled */
    void (*after_growth)(rr_ui *ui); /* may be NULL */
} rr_viewer_options;

/* The path of this program, which main sets. */
extern const char *rr_program;

/* Reads a --renderer, which may be NULL. */
rr_renderer rr_renderer_named(const rr_command *command, const char *name);

bool rr_viewer_open(const rr_viewer_options *options, rr_error *error);

/* Takes over the trace, in place of any before it. */
rr_ui *rr_viewer_show(rr_trace *trace, const char *title);

/* Runs until the user closes the window, or drawing fails. Then frees everything. */
bool rr_viewer_run(rr_error *error);

/* Says that the file has grown. Any thread may call it at any time. */
void rr_viewer_grown(void);

#endif
