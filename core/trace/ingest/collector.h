/* The collector drains the rings of any number of processes into one trace file. It runs in the collector
 * process: alone in rrtrace-core, and on a thread of its own under the window, which follows the file. */
#ifndef RR_TRACE_INGEST_COLLECTOR_H
#define RR_TRACE_INGEST_COLLECTOR_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A collector is started as `PROGRAM record [--anchor PID] [its own options]`, detached from the traced
 * program, with stdin, stdout and stderr on /dev/null and these descriptors open. */
enum {
    RR_FD_LISTENER = 3, /* traced processes connect here and pass their rings */
    RR_FD_OUTPUT = 4,   /* the trace file, locked, not yet emptied */
    RR_FD_FOLLOW = 5,   /* the same file, opened again for reading: see rr_trace_follow */
    RR_FD_STATUS = 6,   /* write "ok", or one line on why the collector cannot work, and close it */
    RR_FD_STDERR = 7,   /* with --anchor only: the command's stderr */
};

typedef struct {
    int listener, output; /* taken over, and closed when the collector ends */
    int anchor;           /* a pid: wait for more processes while it lives. Or 0 */
    int anchor_stderr;    /* with an anchor: taken over, to say there that it started no Ruby */
    int64_t flush_ns;     /* the longest that an event stays out of the file */
    /* Set by another thread to end the recording early. The traced processes then stop tracing, quietly. */
    const atomic_bool *abandon;
    /* An rr_window_loss, set before `abandon`, for the traced processes to tell the user. May be NULL. */
    const _Atomic uint32_t *window_loss;
    /* Called on the collector's thread after the file has grown, and once more at the end; but never while
     * the file still holds what it held before. May be NULL. */
    void (*wrote)(void *context);
    void *context;
} rr_collector_options;

/* Returns when every process has ended or stopped tracing. False if the file could not be written; the traced
 * processes are told, and they tell the user. Ignores SIGPIPE and SIGXFSZ. */
bool rr_collector_run(const rr_collector_options *options);

#endif
