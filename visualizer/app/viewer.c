#include "app/viewer.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "app/worker.h"
#include "platform/clock.h"
#include "platform/process.h"
#include "trace/read/open.h"

static const int64_t SHORTEST_FRAME = 12 * RR_MS;
static const int64_t LOOK_EVERY = 30 * RR_MS; /* at a growing file, at most */
static const int64_t READING_SLICE = 10 * RR_MS;
static const int64_t POLL_EVERY = 100 * RR_MS;   /* at a file that another process is recording */
static const int64_t PAUSED_FRAME = 250 * RR_MS; /* growth alone changes little of a paused picture */

static struct {
    rr_viewer_options options;
    const rr_window *window;
    rr_buffer title, copy;

    pthread_mutex_t lock; /* for the rest */
    rr_font *font;
    rr_ui *ui;
    bool touched, grew;
    int64_t drawn_at;
    rr_window_size drawn_size;
} viewer = {.lock = PTHREAD_MUTEX_INITIALIZER};

static atomic_bool woken;

/* False on a thread that holds the lock, or that its holder may be waiting for. */
static _Thread_local bool can_lock;

static void lock(void) {
    pthread_mutex_lock(&viewer.lock);
    can_lock = false;
}

static void unlock(void) {
    can_lock = true;
    pthread_mutex_unlock(&viewer.lock);
}

/* A window library ends whichever thread calls it after the display has gone, and that must never be one that
 * the trace depends on. So this has a thread of its own. */
static bool wake_window(void) {
    can_lock = true;
    viewer.window->wake();
    return false;
}

static rr_worker waker = RR_WORKER(wake_window);

static void wake(void) {
    atomic_store(&woken, true);
    /* Every time: a minimised window draws no frame, and still closes when its save is done. */
    rr_worker_ask(&waker);
}

static bool follow_file(void) {
    lock();
    rr_timeline *timeline = rr_ui_timeline(viewer.ui);
    bool polled = !viewer.options.recorded_here;
    bool grew = timeline->trace->recording && rr_timeline_refresh(timeline);
    if (grew || (!polled && rr_timeline_behind(timeline))) {
        rr_timeline_update(timeline, rr_clock_monotonic_ns() + READING_SLICE);
        viewer.grew = true;
        viewer.touched |= !timeline->trace->recording;
        if (viewer.options.after_growth) viewer.options.after_growth(viewer.ui);
        rr_worker_ask(&waker);
    }
    bool again = polled ? timeline->trace->recording : rr_timeline_behind(timeline);
    unlock();
    /* Even when it is behind it pauses, so that the window gets the lock. */
    rr_clock_sleep(!again ? LOOK_EVERY : polled ? POLL_EVERY : RR_MS);
    return again;
}

static rr_worker follower = RR_WORKER(follow_file);

void rr_viewer_grown(void) {
    rr_worker_ask(&follower);
}

static rr_renderer renderer_named(const rr_command *command, const char *name) {
    if (!name) return RR_RENDERER_BEST;
    if (strcmp(name, "vulkan") == 0) return RR_RENDERER_VULKAN;
    if (strcmp(name, "browser") == 0) return RR_RENDERER_BROWSER;
    if (strcmp(name, "sdl") != 0)
        rr_command_misuse(command, "--renderer is vulkan, sdl or browser, not \"%s\"", name);
    return RR_RENDERER_SDL;
}

rr_viewer_options rr_viewer_defaults(const rr_command *command, const char *renderer, const char *listen) {
    rr_renderer chosen = listen && !renderer ? RR_RENDERER_BROWSER : renderer_named(command, renderer);
    if (listen && chosen != RR_RENDERER_BROWSER)
        rr_command_misuse(command, "--listen is for --renderer browser");
    return (rr_viewer_options){.renderer = chosen, .listen = listen, .width = 1440, .height = 860};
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
    if (!viewer.options.recorded_here) rr_worker_ask(&follower);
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
        char *arguments[] = {(char *)rr_program, "view", "--", (char *)path, NULL};
        if (!rr_process_start(arguments, &error)) rr_ui_say(viewer.ui, "%s", error.message);
    }
}

static void on_input(const rr_input *input) {
    lock();
    viewer.touched = true;
    if (viewer.ui && input->type == RR_INPUT_DROP)
        open_dropped(input->path);
    else if (viewer.ui)
        rr_ui_input(viewer.ui, input);
    /* A click in a list may have opened a file that is still growing. */
    if (viewer.ui && !viewer.options.recorded_here && rr_ui_timeline(viewer.ui)->trace->recording)
        rr_worker_ask(&follower);
    unlock();
}

bool rr_viewer_open(const rr_viewer_options *options, rr_error *error) {
    viewer.options = *options;
    rr_window_options wanted = {options->renderer, options->width, options->height, on_input,
                                options->listen};
    viewer.window = rr_window_open(&wanted, &viewer.font, error);
    return viewer.window != NULL;
}

const char *rr_viewer_address(void) {
    return viewer.window->address;
}

/* A time on CLOCK_MONOTONIC, or INT64_MAX for never. Needs the lock. */
static int64_t next_frame(rr_window_size size) {
    if (size.width == 0 || size.height == 0) return INT64_MAX;
    bool resized = size.width != viewer.drawn_size.width || size.height != viewer.drawn_size.height ||
                   size.scale != viewer.drawn_size.scale;
    int64_t delay = viewer.touched || resized || atomic_load(&woken) ? 0 : rr_ui_frame_delay(viewer.ui);
    if (delay < 0 && viewer.grew) delay = PAUSED_FRAME;
    return delay < 0 ? INT64_MAX : viewer.drawn_at + RR_MAX(delay, SHORTEST_FRAME);
}

/* NULL if none is due. */
static const rr_draw_list *due_frame(rr_window_size size) {
    const rr_draw_list *list = NULL;
    lock();
    if (rr_clock_monotonic_ns() >= next_frame(size)) {
        viewer.touched = viewer.grew = false;
        atomic_store(&woken, false);
        viewer.drawn_at = rr_clock_monotonic_ns();
        viewer.drawn_size = size;
        double scale = viewer.options.scale > 0 ? viewer.options.scale : size.scale;
        list = rr_ui_frame(viewer.ui, size.width, size.height, scale);
    }
    unlock();
    return list;
}

/* Tells the window of one of the UI's texts, if that has changed. */
static void update_text(rr_buffer *told, const char *(*text_of)(rr_ui *), void (*tell)(const char *)) {
    lock();
    const char *text = text_of(viewer.ui);
    bool changed = strcmp(text, rr_buffer_terminated(told)) != 0;
    told->size = 0;
    rr_buffer_string(told, text);
    unlock();
    if (changed) tell(rr_buffer_terminated(told));
}

/* The UI stays as it is, and only the window is new. */
static bool fall_back(rr_window_size size, rr_error *error) {
    rr_worker_stop(&waker);
    viewer.window = rr_window_replace(viewer.window, size, error);
    if (!viewer.window) return false;
    rr_worker_start(&waker);
    viewer.title.size = viewer.copy.size = 0;
    on_input(&(rr_input){.type = RR_INPUT_RELEASE}); /* the old window will not report it */
    lock();
    rr_ui_say(viewer.ui, "%s, so SDL2 draws from now on.", error->message);
    unlock();
    return true;
}

/* False once the user has closed the window. */
static bool wait_for_input(rr_window_size size) {
    lock();
    int64_t next = next_frame(size), left = next - rr_clock_monotonic_ns();
    unlock();
    viewer.window->wait(next == INT64_MAX ? -1 : RR_MAX(left, 0));
    lock();
    bool open = !rr_ui_closed(viewer.ui);
    unlock();
    return open;
}

/* Also runs at exit, because that is how a window library reports that the display has gone. */
static void window_lost(void) {
    if (!can_lock) return;
    lock();
    if (viewer.options.on_lost) viewer.options.on_lost(viewer.ui);
    viewer.options.on_lost = NULL;
    unlock();
}

/* False, with no window left, if no back end can draw. */
static bool keep_drawn(rr_error *error) {
    for (;;) {
        rr_window_size size = viewer.window->size();
        const rr_draw_list *list = due_frame(size);
        if (list && !viewer.window->show(list, error) && !fall_back(size, error)) return false;
        if (list) update_text(&viewer.title, rr_ui_title, viewer.window->set_title);
        if (list) update_text(&viewer.copy, rr_ui_selected_text, viewer.window->offer_copy);
        if (!wait_for_input(size)) return true;
    }
}

bool rr_viewer_run(rr_error *error) {
    can_lock = true;
    atexit(window_lost);
    rr_worker_start(&waker);
    rr_worker_start(&follower);
    bool closed = keep_drawn(error);
    if (!closed) window_lost();
    lock();
    viewer.options.on_lost = NULL;
    unlock();
    if (closed) {
        rr_worker_stop(&waker);
        viewer.window->close();
    }
    rr_worker_stop(&follower);
    rr_ui_free(viewer.ui);
    rr_font_free(viewer.font);
    rr_buffer_free(&viewer.title);
    rr_buffer_free(&viewer.copy);
    return closed;
}
