/* Writes a trace in the formats of other tools. Nothing here prints or exits, short of running out of memory,
 * so it may run inside a traced program. */
#ifndef RR_EXPORT_EXPORT_H
#define RR_EXPORT_EXPORT_H

#include "export/options.h"
#include "trace/read/reading.h"

/* The word for `--format`. */
const char *rr_export_format_name(rr_export_format format);

/* The format that the ending of `path` stands for. */
bool rr_export_format_for(const char *path, rr_export_format *format);

/* Writes to `fd`, which stays the caller's and need not be seekable. What the user should know about the
 * result is added to the reading's warnings. On failure errno is that of the failed write, or 0. */
bool rr_export(rr_reading *reading, const rr_export_options *options, int fd, rr_error *error);

#endif
