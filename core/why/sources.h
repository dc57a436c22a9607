/* The text of the lines that findings name, where it is sure to be the text that ran. */
#ifndef RR_WHY_SOURCES_H
#define RR_WHY_SOURCES_H

#include "base/map.h"
#include "trace/read/trace.h"

typedef struct {
    rr_buffer text;     /* empty if it could not be read */
    int64_t changed_at; /* in ns since 1970 */
} rr_source_file;

/* Each file is read once, for any number of traces. A zeroed one is empty. All of it is private. */
typedef struct {
    rr_interner keys;
    RR_ARRAY(rr_source_file) files;
} rr_sources;

/* The line without its indentation, or no bytes. Valid until rr_sources_free.
 *
 * It comes from the file itself if the trace was made on this host and the file is older than the process.
 * Otherwise, if the trace names a revision, it is asked of git in the current folder. */
rr_bytes rr_sources_line(rr_sources *sources, const rr_trace *trace, const char *path, uint32_t line);

void rr_sources_free(rr_sources *sources);

#endif
