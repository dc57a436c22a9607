/* rrtrace export: a trace in the format of another tool. */
#include "export/export.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/near.h"
#include "cli/command.h"
#include "platform/clock.h"

#define FORMAT_LIST "perfetto, chrome, speedscope, firefox, pprof or folded"

/* A file is written under this name and renamed when it is whole, so a failure leaves the old one alone. */
static char unfinished[PATH_MAX + 32];

static void remove_unfinished(int signal) {
    unlink(unfinished);
    raise(signal);
}

static int open_unfinished(const char *path) {
    const char *slash = strrchr(path, '/');
    int folder_size = slash ? (int)(slash - path) + 1 : 0;
    snprintf(unfinished, sizeof unfinished, "%.*s.rrtrace-export-XXXXXX", folder_size, path);
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t at = 0; at < RR_COUNT(fatal); at++) {
        struct sigaction action = {.sa_handler = remove_unfinished, .sa_flags = (int)SA_RESETHAND}, before;
        if (sigaction(fatal[at], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[at], &action, NULL);
    }
    int fd = mkostemp(unfinished, O_CLOEXEC);
    if (fd < 0) unfinished[0] = '\0';
    return fd;
}

static bool is_open_as(const struct stat *file, int fd) {
    struct stat other;
    return fstat(fd, &other) == 0 && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

/* Renaming would replace a link, a pipe or a device instead of writing to what it stands for. */
static int open_output(const char *path, char target[PATH_MAX]) {
    struct stat file;
    if (stat(path, &file) != 0) {
        if (errno != ENOENT) return -1;
        snprintf(target, PATH_MAX, "%s", path);
        return open_unfinished(target);
    }
    if (is_open_as(&file, STDOUT_FILENO)) return STDOUT_FILENO;
    if (!S_ISREG(file.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
    return access(path, W_OK) == 0 && realpath(path, target) ? open_unfinished(target) : -1;
}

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
    char target[PATH_MAX];
    int fd = strcmp(path, "-") == 0 ? STDOUT_FILENO : open_output(path, target);
    if (fd < 0) return rr_fail_errno(error, "cannot write %s", path);
    bool done = rr_export(reading, options, fd, error);
    if (!done && errno == EPIPE) exit(RR_EXIT_OK);
    if (progress_shown) fprintf(stderr, "\r%*s\r", (int)sizeof "rrtrace: exporting, 100%", "");
    if (done && (close(fd) != 0 || (unfinished[0] && rename(unfinished, target) != 0)))
        done = rr_fail_errno(error, "cannot write %s", path);
    if (!done && unfinished[0]) unlink(unfinished);
    return done;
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

static int run(const rr_command *command, char **arguments) {
    const char *output = NULL, *format = NULL, *from = NULL, *to = NULL, *least = NULL, *threads = NULL;
    rr_option flags[] = {
        {"-o, --output", "OUT", "the file to write, or - for stdout; its ending picks the format", &output},
        {"--format", "NAME", FORMAT_LIST, &format},
        {"--from", "TIME", "start this long into the trace: 1.5s, 20ms, 50us", &from},
        {"--to", "TIME", "end this long into the trace", &to},
        {"--thread", "LIST", "only these threads, by name or number, with commas between", &threads},
        {"--min-duration", "TIME", "leave out shorter spans", &least},
        {0},
    };
    rr_command_parse(command, arguments, flags, 1, 1);
    if (!output || !output[0]) rr_command_misuse(command, "export needs -o OUT");
    rr_export_options options = {
        .format = choose_format(command, format, output),
        .from = rr_command_time(command, "--from", from),
        .to = rr_command_time(command, "--to", to),
        .min_duration = rr_command_time(command, "--min-duration", least),
        .threads = threads,
        .progress = isatty(STDERR_FILENO) ? show_progress : NULL,
    };
    if (to && options.to <= options.from) rr_command_misuse(command, "--to must be later than --from");
    bool binary = options.format == RR_EXPORT_PERFETTO || options.format == RR_EXPORT_PPROF;
    if (binary && strcmp(output, "-") == 0 && isatty(STDOUT_FILENO))
        rr_command_misuse(command, "%s is a binary format: send it to a file or a pipe", format);

    rr_reading *reading = rr_command_open(arguments[0]);
    const rr_trace *trace = reading->trace;
    struct stat file;
    if (stat(output, &file) == 0 && is_open_as(&file, trace->fd))
        rr_command_misuse(command, "%s is the trace itself: choose another output", output);
    rr_error error;
    bool done = export_to(reading, &options, output, &error);
    if (!done) rr_say("%s", error.message);
    rr_command_close(reading);
    return done ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "export", .operands = "FILE",
           .summary = "write a trace for Perfetto, pprof and other tools",
           .examples = "  rrtrace export app.rrtrace -o app.pftrace           # ui.perfetto.dev\n"
                       "  rrtrace export app.rrtrace -o app.json              # Chrome's DevTools\n"
                       "  rrtrace export app.rrtrace -o app.speedscope.json   # speedscope\n"
                       "  rrtrace export app.rrtrace -o app.firefox.json      # profiler.firefox.com\n"
                       "  rrtrace export app.rrtrace -o app.pprof             # go tool pprof\n"
                       "  rrtrace export app.rrtrace -o app.folded            # flame graphs\n"
                       "  rrtrace export app.rrtrace -o part.pftrace --from 2s --to 2.5s --min-duration 10us",
           .run = run)
