/* The live window: a collector on a thread of its own, and a viewer that follows the file that it writes. The
 * two share nothing else, so drawing never holds the traced program up. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "app/viewer.h"
#include "platform/claim.h"
#include "platform/clock.h"
#include "platform/process.h"
#include "timeline/evict.h"
#include "trace/ingest/collector.h"
#include "trace/read/open.h"
#include "wire/region.h"

/* docs/limits.md states these. */
enum { DEFAULT_CAP_MIB = 4096, MOST_CHUNKS = 1 << 17 };
enum { FILE_START = 4096 }; /* holds the header, which is read again at the end */

static struct {
    rr_collector_options options;
    pthread_t thread;
    atomic_bool abandon;
    _Atomic uint32_t window_loss;
    bool scratch, began;
    int scratch_fd;
    uint64_t cap;
} live;

static void wrote(void *context) {
    (void)context;
    live.began = true;
    rr_viewer_grown();
}

static void *run_recorder(void *context) {
    rr_collector_run(context);
    if (!live.began) _exit(RR_EXIT_OK); /* no Ruby came, and what the file holds is not this run's to show */
    return NULL;
}

/* At exit, because Xlib ends the process when the display goes away, and a file must still be finished. */
static void finish_recording(void) {
    if (pthread_equal(pthread_self(), live.thread)) return;
    atomic_store(&live.abandon, live.scratch);
    pthread_join(live.thread, NULL);
}

static bool free_disk_before(uint64_t offset) {
#if defined(FALLOC_FL_PUNCH_HOLE)
    return fallocate(live.scratch_fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, FILE_START,
                     (off_t)(offset - FILE_START)) == 0;
#elif defined(F_PUNCHHOLE)
    return fcntl(live.scratch_fd, F_PUNCHHOLE,
                 &(fpunchhole_t){.fp_offset = FILE_START,
                                 .fp_length = (off_t)(offset / FILE_START - 1) * FILE_START}) == 0;
#else
    (void)offset;
    errno = ENOTSUP;
    return false;
#endif
}

/* Lets the oldest eighth go whenever the index or the scratch file is at its limit. */
static void hold_to_limits(rr_ui *ui) {
    rr_timeline *timeline = rr_ui_timeline(ui);
    const rr_trace *trace = timeline->trace;
    const rr_chunk *chunks = trace->chunks.items;
    size_t total = trace->chunks.count, count = total > MOST_CHUNKS ? total / 8 : 0;
    if (total == 0 || rr_ui_saving(ui)) return;
    uint64_t end = chunks[total - 1].block.body_offset;
    if (live.scratch && end - chunks[0].block.body_offset > live.cap)
        while (end - chunks[count].block.body_offset > live.cap / 8 * 7) count++;
    count = RR_MIN(count, timeline->taken - trace->forgotten);
    if (count == 0) return;
    rr_timeline_forget(timeline, count);
    uint64_t kept_from = trace->chunks.items[0].block.body_offset;
    if (!live.scratch || kept_from <= FILE_START || free_disk_before(kept_from) || atomic_load(&live.abandon))
        return;
    rr_ui_say(ui, "Tracing stopped at the disk cap: this file system cannot free a part of a file (%s).",
              strerror(errno));
    atomic_store(&live.abandon, true);
}

/* A scratch trace exists nowhere else. */
static void rescue(rr_ui *ui) {
    if (live.scratch) live.window_loss = rr_ui_save_all(ui) ? RR_WINDOW_LOST_SAVED : RR_WINDOW_LOST_UNSAVED;
}

static bool read_cap(rr_error *error) {
    const char *value = getenv("RRTRACE_DISK_CAP");
    char *end = "";
    long long mib = value && *value ? strtoll(value, &end, 10) : DEFAULT_CAP_MIB;
    live.cap = (uint64_t)mib << 20;
    return (!*end && mib > 0 && mib < INT32_MAX) ||
           rr_fail(error, "RRTRACE_DISK_CAP is a number of MiB, not \"%s\"", value);
}

static bool can_follow(rr_error *error) {
    struct stat file;
    return (fstat(RR_FD_FOLLOW, &file) == 0 && S_ISREG(file.st_mode)) ||
           rr_fail(error, "cannot follow the output: it is not a regular file");
}

/* On Windows a second descriptor would keep the claim, and so the trace would never end. */
static void take_scratch(void) {
#ifdef _WIN32
    rr_claim_remove_at_end(RR_FD_OUTPUT);
#else
    live.scratch_fd = dup(RR_FD_OUTPUT);
    rr_process_keep_to_itself(live.scratch_fd);
#endif
}

static int record(const rr_command *command, char **arguments) {
    const char *anchor = "0", *renderer = NULL, *listen = NULL, *scratch = NULL, *title = "";
    const rr_option known[] = {
        {"--anchor", "PID", "wait for more processes while this one lives", &anchor},
        RR_RENDERER_OPTION(&renderer),
        RR_LISTEN_OPTION(&listen),
        {"--scratch", NULL, "the output is temporary, and ends with the window", &scratch},
        {"--title", "TEXT", "what is being traced", &title},
        {0}};
    rr_command_parse(command, arguments, known, 0, 0);
    int anchor_pid = (int)rr_command_number(command, "--anchor", anchor);
    for (int fd = RR_FD_LISTENER; fd <= (anchor_pid ? RR_FD_STDERR : RR_FD_STATUS); fd++)
        if (!rr_process_keep_to_itself(fd))
            rr_command_misuse(command, "only rrtrace itself can start a collector");
    live.scratch = scratch != NULL;
    live.options = (rr_collector_options){.listener = RR_FD_LISTENER,
                                          .output = RR_FD_OUTPUT,
                                          .anchor = anchor_pid,
                                          .anchor_stderr = RR_FD_STDERR,
                                          .flush_ns = 50 * RR_MS,
                                          .abandon = &live.abandon,
                                          .window_loss = &live.window_loss,
                                          .wrote = wrote};
    rr_viewer_options options = rr_viewer_defaults(command, renderer, listen);
    options.recorded_here = true;
    options.on_lost = rescue;
    options.after_growth = hold_to_limits;
    rr_error error;
    if (!read_cap(&error) || !can_follow(&error) || !rr_viewer_open(&options, &error)) {
        dprintf(RR_FD_STATUS, "%s", error.message);
        return RR_EXIT_FAILURE;
    }
    dprintf(RR_FD_STATUS, "ok %s", rr_viewer_address() ? rr_viewer_address() : "");
    close(RR_FD_STATUS);
    if (live.scratch) take_scratch();
    live.thread = rr_thread_start(run_recorder, &live.options);
    atexit(finish_recording);
    rr_viewer_show(rr_trace_expect(RR_FD_FOLLOW, "the trace"), title);
    return rr_viewer_run(&error) ? RR_EXIT_OK : RR_EXIT_FAILURE;
}

RR_COMMAND(.name = "record", .operands = "", .run = record)
