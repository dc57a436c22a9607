/* rrtrace export: a trace in the format of another tool. */
#include "export/export.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "analysis/near.h"
#include "cli/merged.h"
#include "cli/output_file.h"
#include "platform/clock.h"

#define FORMAT_LIST "perfetto, chrome, speedscope, firefox, pprof or folded"

static bool progress_shown;

static void show_progress(size_t done, size_t total) {
    static int64_t next;
    int64_t now = rr_clock_monotonic_ns();
    if (now < next) return;
    next = now + 100 * RR_MS;
    progress_shown = done < total || progress_shown;
    if (progress_shown) fprintf(stderr, "\rrrtrace: exporting, %zu%%", done * 100 / total);
}

static bool export_to(rr_reading *reading, const rr_export_options *options, const char *path,
                      rr_error *error) {
    int fd = strcmp(path, "-") == 0 ? STDOUT_FILENO : rr_output_file_open(path, 0600, error);
    if (fd < 0) return false;
    bool done = rr_export(reading, options, fd, error);
    if (!done && errno == EPIPE) exit(RR_EXIT_OK);
    if (progress_shown) fprintf(stderr, "\r%*s\r", (int)sizeof "rrtrace: exporting, 100%", "");
    return rr_output_file_close(fd, path, done, error);
}

static rr_export_format choose_format(const rr_command *command, const char *word, const char *path) {
    rr_export_format format;
    if (!word) {
        if (rr_export_format_for(path, &format)) return format;
        rr_command_misuse(command, "the name %s implies no format: add --format " FORMAT_LIST, path);
    }
    rr_near near = {.wanted = word};
    for (format = 0; format < RR_EXPORT_FORMATS; format++) {
        if (strcmp(word, rr_export_format_name(format)) == 0) return format;
        rr_near_offer(&near, rr_export_format_name(format));
    }
    if (near.count) rr_command_misuse(command, "unknown format %s; did you mean %s?", word, near.names[0]);
    rr_command_misuse(command, "unknown format %s: use " FORMAT_LIST, word);
}

typedef struct {
    const rr_command *command;
    const char *path;
} destination;

static void refuse_to_overwrite(void *context, const rr_trace *trace, const rr_why *why) {
    (void)why;
    const destination *output = context;
    if (rr_output_file_is(output->path, trace->fd))
        rr_command_misuse(output->command, "%s is the trace itself: choose another output", output->path);
}

static int run(const rr_command *command, char **arguments) {
    const char *output = NULL, *format = NULL, *from = NULL, *to = NULL, *least = NULL, *threads = NULL;
    const char *exact = NULL;
    rr_option flags[] = {
        {"-o, --output", "OUT", "the file to write, or - for stdout; its ending picks the format", &output},
        {"--format", "NAME", FORMAT_LIST, &format},
        {"--from", "TIME", "start this long into the trace: 1.5s, 20ms, 50us", &from},
        {"--to", "TIME", "end this long into the trace", &to},
        {"--thread", "LIST", "only these threads, by name or number, with commas between", &threads},
        {"--min-duration", "TIME", "leave out shorter spans", &least},
        {"--no-samples", NULL, "only what was timed exactly", &exact},
        {0},
    };
    rr_command_parse(command, arguments, flags, 1, SIZE_MAX);
    if (!output || !output[0]) rr_command_misuse(command, "export needs -o OUT");
    rr_export_options options = {
        .format = choose_format(command, format, output),
        .from = rr_command_time(command, "--from", from),
        .to = rr_command_time(command, "--to", to),
        .min_duration = rr_command_time(command, "--min-duration", least),
        .threads = threads,
        .no_samples = exact != NULL,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
    };
    if (to && options.to <= options.from) rr_command_misuse(command, "--to must be later than --from");
    bool binary = options.format == RR_EXPORT_PERFETTO || options.format == RR_EXPORT_PPROF;
    if (binary && strcmp(output, "-") == 0 && isatty(STDOUT_FILENO))
        rr_command_misuse(command, "%s is a binary format: send it to a file or a pipe", format);

    rr_inputs inputs = rr_inputs_find(arguments);
    destination destination = {command, output};
    rr_reading *reading = rr_merged_open(&inputs, refuse_to_overwrite, &destination);
    refuse_to_overwrite(&destination, reading->trace, NULL);
    rr_error error;
    bool done = export_to(reading, &options, output, &error);
    if (!done) rr_say("%s", error.message);
    rr_command_close(reading);
    rr_inputs_free(&inputs);
    return done ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(
        .name = "export", .operands = "FILE|DIR...",
        .summary = "write a trace for Perfetto, pprof and other tools",
        .examples =
            "  rrtrace export app.rrtrace -o app.pftrace           # ui.perfetto.dev\n"
            "  rrtrace export app.rrtrace -o app.json              # Chrome's DevTools\n"
            "  rrtrace export app.rrtrace -o app.speedscope.json   # speedscope\n"
            "  rrtrace export app.rrtrace -o app.firefox.json      # profiler.firefox.com\n"
            "  rrtrace export app.rrtrace -o app.pprof             # go tool pprof\n"
            "  rrtrace export tmp/traces -o all.folded             # flame graphs, here of a whole folder\n"
            "  rrtrace export app.rrtrace -o part.pftrace --from 2s --to 2.5s --min-duration 10us",
        .run = run)
