#include "work/save.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "trace/copy/copier.h"
#include "wire/details.h"

/* The gap that closes a cut trace is in no chunk, and the copy must not hide it. */
static void copy_closing_gap(rr_copier *copier, const rr_trace *trace, const rr_range *range) {
    if (!trace->ends_in_gap || range->to < trace->duration || trace->tracks.count == 0) return;
    uint8_t bytes[32];
    rr_details details = RR_DETAILS_IN(bytes);
    rr_details_int(&details, "dropped", (int64_t)trace->lost);
    rr_copier_visitor.instant(
        copier,
        &(rr_span){.start = trace->duration, .name = trace->gap_name, .details = rr_details_bytes(&details)});
}

static bool in_range(const rr_range *range, const rr_trace *trace, uint32_t process) {
    return trace->processes.items[process].begin <= range->to &&
           rr_range_end(range, trace, process) >= range->from;
}

/* Those that did nothing in the range are kept too: a file with no process reads as one that was cut. */
static void end_processes(rr_copier *copier, const rr_trace *trace, const rr_range *range, bool damaged) {
    for (uint32_t i = 0; i < trace->processes.count; i++) {
        if (!rr_copier_has_process(copier, i) && !in_range(range, trace, i)) continue;
        if (damaged)
            rr_copier_note(copier, i, "source_damaged",
                           "The trace that this was saved from was damaged, so some events are missing.");
        rr_copier_end_process(copier, i, rr_range_end(range, trace, i));
    }
}

static int copy_range(rr_save *save, int fd) {
    const rr_trace *trace = &save->task.trace;
    const rr_range *range = &save->range;
    rr_writer *writer = rr_writer_new(fd, trace->wall_origin + range->from);
    rr_copier *copier = rr_copier_new(
        trace, writer, &(rr_copy_options){.shift = -range->from, .from = range->from, .to = range->to});
    rr_range_walk(&save->task, &save->range, &rr_copier_visitor, copier);
    copy_closing_gap(copier, trace, range);
    end_processes(copier, trace, range, save->task.problem.message[0]);
    rr_copier_free(copier);
    return rr_writer_close(writer);
}

/* `path` holds the folder, and gets the file's name. */
static int create_file(rr_save *save) {
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    size_t used = strlen(save->path);
    snprintf(save->path + used, sizeof save->path - used, "/rrtrace-%s.rrtrace", stamp);
    for (int attempt = 2;; attempt++) {
        int fd = open(save->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0 || errno != EEXIST) return fd;
        snprintf(save->path + used, sizeof save->path - used, "/rrtrace-%s-%d.rrtrace", stamp, attempt);
    }
}

static void run(rr_task *task) {
    rr_save *save = (rr_save *)task;
    bool any = false;
    for (uint32_t i = 0; i < task->trace.processes.count; i++) any |= in_range(&save->range, &task->trace, i);
    if (!any) {
        rr_fail(&save->error, "There is nothing to save: no process was being traced then.");
        return;
    }
    int fd = create_file(save);
    int failure = fd < 0 ? errno : copy_range(save, fd);
    if (fd >= 0 && close(fd) != 0 && !failure) failure = errno;
    if (atomic_load(&task->cancelled)) failure = ECANCELED;
    save->saved = !failure;
    if (failure) rr_fail(&save->error, "Cannot save %s: %s", save->path, strerror(failure));
    if (failure && fd >= 0) unlink(save->path);
}

static void release(rr_task *task) {
    free(((rr_save *)task)->range.open_tracks.items);
}

rr_save *rr_save_start(rr_timeline *timeline, int64_t from, int64_t to, const char *folder, rr_wake wake) {
    rr_save *save = rr_alloc(sizeof *save);
    save->task = (rr_task){.run = run, .release = release, .doing = "Saving"};
    save->range = rr_range_of(timeline, from, to);
    snprintf(save->path, sizeof save->path, "%.4096s", folder);
    rr_task_start(&save->task, timeline->trace, wake);
    return save;
}
