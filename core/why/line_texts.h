/* The text of the lines that findings name, where it is sure to be the text that ran. */
#ifndef RR_WHY_LINE_TEXTS_H
#define RR_WHY_LINE_TEXTS_H

#include "base/map.h"
#include "trace/read/trace.h"

typedef struct {
    rr_buffer text;     /* empty if it could not be read */
    int64_t changed_at; /* in ns since 1970 */
} rr_source_copy;

/* Each file is read once, for any number of traces. A zeroed one is empty. */
typedef struct {
    bool asks_git;    /* never inside a traced program, which must see no child of ours */
    rr_interner keys; /* the rest is private */
    RR_ARRAY(rr_source_copy) files;
} rr_line_texts;

/* The line without its indentation, or no bytes. Valid until rr_line_texts_free.
 *
 * It comes from the file itself if the trace was made on this host and the file is older than the process.
 * Otherwise, if the trace names a revision, it may be asked of git in the current folder. */
rr_bytes rr_line_texts_find(rr_line_texts *sources, const rr_trace *trace, const char *path, uint32_t line);

void rr_line_texts_free(rr_line_texts *sources);

#endif
