/* Writes a trace in the formats of other tools. Nothing here prints or exits, short of running out of memory,
 * so it may run inside a traced program. */
#ifndef RR_EXPORT_EXPORT_H
#define RR_EXPORT_EXPORT_H

#include "trace/read/reading.h"

typedef enum {
    RR_EXPORT_PERFETTO,
    RR_EXPORT_CHROME,
    RR_EXPORT_SPEEDSCOPE,
    RR_EXPORT_FIREFOX,
    RR_EXPORT_PPROF,
    RR_EXPORT_FOLDED,
    RR_EXPORT_FORMATS
} rr_export_format;

/* Zeroed options with a `format` export everything. */
typedef struct {
    rr_export_format format;
    int64_t from, to;     /* spans are trimmed to this stretch; a `to` of 0 is the end */
    int64_t min_duration; /* shorter spans are left out, and their time stays with their parents */
    const char *threads;  /* names or numbers, with commas between */
    void (*progress)(size_t done, size_t total);
} rr_export_options;

/* The word for `--format`. */
const char *rr_export_format_name(rr_export_format format);

/* The format that the ending of `path` stands for. */
bool rr_export_format_for(const char *path, rr_export_format *format);

/* Writes to `fd`, which stays the caller's and need not be seekable. What the user should know about the
 * result is added to the reading's warnings. On failure errno is that of the failed write, or 0. */
bool rr_export(rr_reading *reading, const rr_export_options *options, int fd, rr_error *error);

#endif
