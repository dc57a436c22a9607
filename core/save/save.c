#include "save/save.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/text.h"
#include "export/export.h"
#include "save/saved_requests.h"
#include "trace/read/open.h"

/* All that must be released is here, since running out of memory jumps over the code that took it. */
typedef struct {
    const rr_save_plan *plan;
    rr_error *error;
    const char *name;
    char folder[PATH_MAX];    /* empty, or with a slash at its end */
    char temporary[PATH_MAX]; /* empty while there is no such file */
    int fd;
    rr_trace *trace;
    rr_reading reading;
    bool saved;
} job;

static bool fail(job *job, int cause) {
    return rr_fail(job->error, "%s", strerror(cause));
}

static bool make_folders(char *path) {
    for (char *slash = path; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        bool there = access(path, F_OK) == 0 || mkdir(path, 0700) == 0 || errno == EEXIST;
        *slash = '/';
        if (!there) return false;
    }
    return true;
}

static bool open_temporary(job *job) {
    char path[PATH_MAX];
    /* A cut name has to stay UTF-8 on macOS. */
    rr_bytes name = rr_utf8_prefix(rr_bytes_of(job->name), 200);
    if (snprintf(path, sizeof path, "%s.%.*s.XXXXXX.tmp", job->folder, (int)name.size, job->name) >= PATH_MAX)
        return fail(job, ENAMETOOLONG);
    job->fd = mkostemps(path, sizeof ".tmp" - 1, O_CLOEXEC);
    if (job->fd < 0) return fail(job, errno);
    memcpy(job->temporary, path, sizeof path);
    return true;
}

static void remove_temporary(job *job) {
    if (job->temporary[0]) unlink(job->temporary);
    job->temporary[0] = '\0';
}

static bool write_trace(job *job) {
    int failure = rr_flight_write(job->plan->flight, job->fd);
    return !failure || fail(job, failure);
}

/* An export is made from a trace, which needs no name. */
static bool write_export(job *job, rr_export_format format) {
    remove_temporary(job);
    if (!write_trace(job)) return false;
    int fd = job->fd;
    job->fd = -1;
    job->trace = rr_trace_follow(fd, job->name, job->error);
    if (!job->trace || !open_temporary(job)) return false;
    job->reading = rr_reading_begin(job->trace);
    if (rr_export(&job->reading, &(rr_export_options){.format = format}, job->fd, job->error)) return true;
    return errno && fail(job, errno);
}

static bool fits(job *job) {
    struct stat file;
    if (!job->plan->capped) return true;
    if (fstat(job->fd, &file) != 0) return fail(job, errno);
    return (uint64_t)file.st_size <= job->plan->max_bytes ||
           rr_fail(job->error, "its %" PRId64 " bytes are more than max_bytes (%" PRIu64 ")",
                   (int64_t)file.st_size, job->plan->max_bytes);
}

static bool write_file(job *job) {
    rr_export_format format;
    if (!make_folders(job->folder)) return fail(job, errno);
    if (!open_temporary(job)) return false;
    bool written = rr_export_format_for(job->name, &format) ? write_export(job, format) : write_trace(job);
    if (!written || !fits(job)) return false;
    if (rename(job->temporary, job->plan->path) != 0) return fail(job, errno);
    job->temporary[0] = '\0';
    return true;
}

static void run(void *data) {
    job *job = data;
    job->saved = write_file(job);
    if (!job->saved) return;
    for (size_t at = 0; at < job->reading.warnings.count; at++)
        rr_say("warning: %s: %s", job->plan->path, job->reading.warnings.items[at]);
    if (job->plan->capped) rr_saved_requests_trim(job->folder[0] ? job->folder : ".", job->plan->max_bytes);
}

bool rr_save(const rr_save_plan *plan, rr_error *error) {
    const char *slash = strrchr(plan->path, '/');
    job job = {plan, error, slash ? slash + 1 : plan->path, .fd = -1};
    if (strlen(plan->path) >= PATH_MAX) return fail(&job, ENAMETOOLONG);
    memcpy(job.folder, plan->path, (size_t)(job.name - plan->path));
    if (!rr_survive_no_memory(run, &job)) fail(&job, ENOMEM);
    remove_temporary(&job);
    if (job.fd >= 0) close(job.fd);
    rr_reading_end(&job.reading);
    if (job.trace) rr_trace_close(job.trace);
    return job.saved;
}
