#include "app/viewer.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <unistd.h>

#include "app/waker.h"
#include "platform/clock.h"
#include "trace/read/open.h"

extern char **environ; /* NOLINT(readability-redundant-declaration): only glibc's headers have it */

static const int64_t SHORTEST_FRAME = 12 * RR_MS;
static const int64_t LOOK_EVERY = 30 * RR_MS;    /* at a growing file, at most */
static const int64_t POLL_EVERY = 100 * RR_MS;   /* at a file that another process is recording */
static const int64_t PAUSED_FRAME = 250 * RR_MS; /* growth alone changes little of a paused picture */

static struct {
    rr_viewer_options options;
    const rr_window *window;
    rr_font *font;
    rr_ui *ui;
    rr_buffer title;
    bool touched, grew;
    int64_t drawn_at, looked_at;
    rr_window_size drawn_size;
} viewer;

/* Other threads set these. */
static atomic_bool grown, woken;

static void wake(void) {
    atomic_store(&woken, true);
    rr_waker_ring(); /* every time: a minimised window draws no frame, and still closes when its save is done
                      */
}

void rr_viewer_grown(void) {
    if (!atomic_exchange(&grown, true)) rr_waker_ring();
}

static rr_renderer renderer_named(const rr_command *command, const char *name) {
    if (!name) return RR_RENDERER_BEST;
    if (strcmp(name, "vulkan") == 0) return RR_RENDERER_VULKAN;
    if (strcmp(name, "sdl") != 0) rr_command_misuse(command, "--renderer is vulkan or sdl, not \"%s\"", name);
    return RR_RENDERER_SDL;
}

rr_viewer_options rr_viewer_defaults(const rr_command *command, const char *renderer) {
    return (rr_viewer_options){.renderer = renderer_named(command, renderer), .width = 1440, .height = 860};
}

const char *rr_viewer_title(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

rr_ui *rr_viewer_show(rr_trace *trace, const char *title) {
    char folder[4096];
    if (viewer.ui) rr_ui_free(viewer.ui);
    viewer.ui = rr_ui_new(
        trace, viewer.font,
        &(rr_ui_options){title, getcwd(folder, sizeof folder) ? folder : ".", viewer.options.light, wake});
    viewer.touched = true;
    return viewer.ui;
}

/* A live trace may exist nowhere else, so its window stays, and the file gets a new one. */
static void open_dropped(const char *path) {
    rr_error error;
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) rr_fail_errno(&error, "cannot read %s", path);
    rr_trace *trace = fd < 0 ? NULL : rr_trace_follow(fd, path, &error);
    if (!trace) {
        rr_ui_say(viewer.ui, "%s", error.message);
    } else if (!viewer.options.recorded_here) {
        rr_viewer_show(trace, rr_viewer_title(path));
    } else {
        rr_trace_close(trace);
        signal(SIGCHLD, SIG_IGN);
        char *arguments[] = {(char *)rr_program, "view", "--", (char *)path, NULL};
        int failure = posix_spawn(&(pid_t){0}, rr_program, NULL, NULL, arguments, environ);
        if (failure) rr_ui_say(viewer.ui, "cannot open another window: %s", strerror(failure));
    }
}

static void on_input(const rr_input *input) {
    viewer.touched = true;
    if (viewer.ui && input->type == RR_INPUT_DROP)
        open_dropped(input->path);
    else if (viewer.ui)
        rr_ui_input(viewer.ui, input);
}

bool rr_viewer_open(const rr_viewer_options *options, rr_error *error) {
    viewer.options = *options;
    viewer.font = rr_font_new(error);
    if (viewer.font)
        viewer.window = rr_window_open(
            &(rr_window_options){options->renderer, options->width, options->height, on_input}, error);
    if (!viewer.window) rr_font_free(viewer.font);
    return viewer.window != NULL;
}

/* These two give a time on CLOCK_MONOTONIC, or INT64_MAX for never. */
static int64_t next_look(void) {
    if (!rr_ui_timeline(viewer.ui)->trace->recording) return INT64_MAX;
    if (!viewer.options.recorded_here) return viewer.looked_at + POLL_EVERY;
    return atomic_load(&grown) ? viewer.looked_at + LOOK_EVERY : INT64_MAX;
}

static int64_t next_frame(rr_window_size size) {
    if (size.width == 0 || size.height == 0) return INT64_MAX;
    bool resized = size.width != viewer.drawn_size.width || size.height != viewer.drawn_size.height ||
                   size.scale != viewer.drawn_size.scale;
    int64_t delay = viewer.touched || resized || atomic_load(&woken) ? 0 : rr_ui_frame_delay(viewer.ui);
    if (delay < 0 && viewer.grew) delay = PAUSED_FRAME;
    return delay < 0 ? INT64_MAX : viewer.drawn_at + RR_MAX(delay, SHORTEST_FRAME);
}

/* Also while the window is minimised, or the disk cap would not hold. */
static void look(void) {
    rr_timeline *timeline = rr_ui_timeline(viewer.ui);
    atomic_store(&grown, false);
    viewer.looked_at = rr_clock_monotonic_ns();
    if (!rr_timeline_refresh(timeline)) return;
    rr_timeline_update(timeline, viewer.looked_at + LOOK_EVERY);
    viewer.grew = true;
    viewer.touched |= !timeline->trace->recording;
    if (viewer.options.after_growth) viewer.options.after_growth(viewer.ui);
}

static bool draw(rr_window_size size, rr_error *error) {
    viewer.touched = viewer.grew = false;
    atomic_store(&woken, false);
    viewer.drawn_at = rr_clock_monotonic_ns();
    viewer.drawn_size = size;
    double scale = viewer.options.scale > 0 ? viewer.options.scale : size.scale;
    if (!viewer.window->show(rr_ui_frame(viewer.ui, size.width, size.height, scale), error)) return false;
    const char *title = rr_ui_title(viewer.ui);
    if (strcmp(title, rr_buffer_terminated(&viewer.title)) == 0) return true;
    viewer.title.size = 0;
    rr_buffer_string(&viewer.title, title);
    viewer.window->set_title(title);
    return true;
}

bool rr_viewer_run(rr_error *error) {
    const rr_window *window = viewer.window;
    bool drawing = true;
    rr_waker_start(window);
    while (drawing && !rr_ui_closed(viewer.ui)) {
        if (rr_clock_monotonic_ns() >= next_look()) look();
        rr_window_size size = window->size();
        if (rr_clock_monotonic_ns() >= next_frame(size)) drawing = draw(size, error);
        int64_t frame_at = next_frame(size), look_at = next_look(), next = RR_MIN(frame_at, look_at);
        int64_t left = next - rr_clock_monotonic_ns();
        if (drawing) window->wait(next == INT64_MAX ? -1 : RR_MAX(left, 0));
    }
    rr_waker_stop();
    window->close();
    rr_ui_free(viewer.ui);
    rr_font_free(viewer.font);
    rr_buffer_free(&viewer.title);
    return drawing;
}
