/* rrtrace view: a saved trace, or the list of the units in several, in a window, or as a PNG. */
#include <fcntl.h>
#include <unistd.h>

#include "app/viewer.h"
#include "cli/inputs.h"
#include "cli/output_file.h"
#include "draw/raster.h"
#include "trace/read/open.h"
#include "window/display.h"

typedef struct {
    const char *screenshot, *renderer, *listen, *size, *scale, *theme, *from, *to, *find, *keys;
} words;

static rr_viewer_options parse_looks(const rr_command *command, const words *given) {
    rr_viewer_options options = rr_viewer_defaults(command, given->renderer, given->listen);
    char *end;
    if (given->size) {
        long width = strtol(given->size, &end, 10), height = *end == 'x' ? strtol(end + 1, &end, 10) : 0;
        if (*end || width < 200 || height < 200 || width > 8192 || height > 8192)
            rr_command_misuse(command, "--size is WIDTHxHEIGHT, each from 200 to 8192, not \"%s\"",
                              given->size);
        options.width = (int)width;
        options.height = (int)height;
    }
    if (given->scale) {
        options.scale = strtod(given->scale, &end);
        if (*end || !(options.scale >= 0.5 && options.scale <= 4))
            rr_command_misuse(command, "--scale is a number from 0.5 to 4, not \"%s\"", given->scale);
    }
    options.light = given->theme && strcmp(given->theme, "light") == 0;
    if (given->theme && !options.light && strcmp(given->theme, "dark") != 0)
        rr_command_misuse(command, "--theme is dark or light, not \"%s\"", given->theme);
    return options;
}

static void no_window_to_wake(void) {}

static bool write_screenshot(const rr_draw_list *list, const char *path, rr_error *error) {
    int fd = rr_output_file_open(path, 0666, error);
    if (fd < 0) return false;
    FILE *file = fdopen(dup(fd), "wb");
    bool written = (file && rr_raster_png(list, file)) || rr_fail_errno(error, "cannot write %s", path);
    if (file) fclose(file);
    return rr_output_file_close(fd, path, written, error);
}

static void open_window(const rr_viewer_options *options) {
    rr_error cause, error;
    if (rr_viewer_open(options, &cause)) {
        if (rr_viewer_address()) rr_say("the window is at %s", rr_viewer_address());
        return;
    }
    bool no_display = !rr_has_display() && rr_native_window_built && options->renderer != RR_RENDERER_BROWSER;
    rr_fail(&error, no_display ? "%s; --renderer browser and --screenshot OUT.png need none" : "%s",
            cause.message);
    rr_command_fail(&error);
}

/* The window always has a trace, also behind a list. */
static rr_trace *open_first(const rr_inputs *inputs) {
    rr_error error;
    for (size_t i = 0; i < inputs->paths.count; i++) {
        rr_trace *trace = rr_trace_open(inputs->paths.items[i], &error);
        if (trace) return trace;
    }
    if (inputs->paths.count > 1) rr_fail(&error, "none of the %zu files is a trace", inputs->paths.count);
    rr_command_fail(&error);
}

/* A folder may also hold an earlier screenshot. */
static bool overwrites_a_trace(const rr_inputs *inputs, const char *screenshot) {
    bool overwrites = false;
    for (size_t i = 0; !overwrites && i < inputs->paths.count; i++) {
        int fd = open(inputs->paths.items[i], O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (fd < 0) continue;
        rr_trace *trace =
            rr_output_file_is(screenshot, fd) ? rr_trace_open(screenshot, &(rr_error){0}) : NULL;
        close(fd);
        overwrites = trace != NULL;
        if (trace) rr_trace_close(trace);
    }
    return overwrites;
}

static int view(const rr_command *command, char **arguments) {
    words given = {0};
    const rr_option known[] = {
        {"--screenshot", "OUT.png", "write a picture and open no window; needs no display",
         &given.screenshot},
        RR_RENDERER_OPTION(&given.renderer),
        RR_LISTEN_OPTION(&given.listen),
        {"--size", "WIDTHxHEIGHT", "default: 1440x860", &given.size},
        {"--scale", "FACTOR", "how large text and rows are; default: the screen's", &given.scale},
        {"--theme", "dark|light", "default: dark", &given.theme},
        {"--from", "TIME", "where the view starts, such as 1.5s or 20ms", &given.from},
        {"--to", "TIME", "where it ends", &given.to},
        {"--find", "TEXT", "search, and select the first match", &given.find},
        {"--keys", "KEYS", "press these keys first, such as gc to fold gems and C calls", &given.keys},
        {0}};
    rr_command_parse(command, arguments, known, 1, SIZE_MAX);
    rr_viewer_options options = parse_looks(command, &given);
    int64_t from = rr_command_time(command, "--from", given.from);
    int64_t to = given.to ? rr_command_time(command, "--to", given.to) : RR_MAX_TIME;
    if (to <= from) rr_command_misuse(command, "--to must be later than --from");

    rr_error error;
    rr_inputs inputs = rr_inputs_find(arguments);
    if (inputs.several && (given.from || given.to || given.find))
        rr_command_misuse(command, "--from, --to and --find are for one file");
    const char *path = arguments[0];
    const char *title = !inputs.several ? rr_viewer_title(path) : arguments[1] ? "Several files" : path;
    rr_trace *trace = open_first(&inputs);
    if (given.screenshot && overwrites_a_trace(&inputs, given.screenshot))
        rr_command_misuse(command, "the screenshot would overwrite the trace %s", given.screenshot);
    rr_font *font = given.screenshot ? rr_font_new(&error) : NULL;
    if (given.screenshot && !font) rr_command_fail(&error);
    if (!given.screenshot) open_window(&options);
    rr_ui *ui = font ? rr_ui_new(trace, font, &(rr_ui_options){title, ".", options.light, no_window_to_wake})
                     : rr_viewer_show(trace, title);
    if (inputs.several) rr_ui_list(ui, inputs.paths.items, inputs.paths.count);
    rr_inputs_free(&inputs);
    double scale = options.scale > 0 ? options.scale : 1;
    if (given.from || given.to) rr_ui_show_times(ui, from, given.to ? to : RR_MAX(trace->duration, from + 1));
    if (given.find) rr_ui_find(ui, given.find);
    for (const char *key = given.keys; key && *key; key++) {
        rr_ui_settle(ui, options.width, options.height, scale);
        rr_ui_input(ui,
                    &(rr_input){.type = RR_INPUT_KEY, .key = *key == '\n' ? RR_KEY_ENTER : (uint8_t)*key});
    }
    if (font ? !write_screenshot(rr_ui_settle(ui, options.width, options.height, scale), given.screenshot,
                                 &error)
             : !rr_viewer_run(&error))
        rr_command_fail(&error);
    if (!font) return RR_EXIT_OK;
    const rr_warnings *warnings = rr_ui_warnings(ui);
    for (size_t i = 0; i < warnings->count; i++) rr_say("warning: %s: %s", path, warnings->items[i]);
    rr_ui_free(ui);
    rr_font_free(font);
    return RR_EXIT_OK;
}

RR_COMMAND(.name = "view", .operands = "FILE|DIR...",
           .summary = "Open a trace in a window, or list the units of several. Press ? there for the keys.",
           .examples = "  rrtrace view app.rrtrace\n"
                       "  rrtrace view tmp/traces\n"
                       "  rrtrace view app.rrtrace --screenshot app.png --from 1.2s --to 1.25s",
           .run = view)
