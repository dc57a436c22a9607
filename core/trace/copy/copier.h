/* Writes what a walk meets in one trace into another file, which gets only the names, stacks and threads that
 * those events use. Several traces may be copied into one writer, one after another.
 *
 *   rr_copier *copier = rr_copier_new(trace, writer, &(rr_copy_options){0});
 *   rr_reading_walk(reading, &rr_copier_visitor, copier);
 *   rr_copier_end_process(copier, 0, trace->duration);
 *   rr_copier_free(copier);
 */
#ifndef RR_TRACE_COPY_COPIER_H
#define RR_TRACE_COPY_COPIER_H

#include "trace/read/walker.h"
#include "trace/write/writer.h"

typedef struct rr_copier rr_copier;

/* Zeroed options copy everything as it is. What they point to must outlive the copier. */
typedef struct {
    int64_t shift;       /* added to every time */
    int64_t from, to;    /* the range that the walk keeps to; a `to` of 0 is the end */
    const bool *threads; /* by thread: whether to copy it. What belongs to a whole process is always copied */
    rr_bytes process_details; /* added to each process's own */
    /* Gives the name that the copy has in place of `name`. Its texts must last until the next call. */
    rr_name (*rename)(void *context, const rr_name *name);
    void *context;
} rr_copy_options;

rr_copier *rr_copier_new(const rr_trace *trace, rr_writer *writer, const rr_copy_options *options);

/* Its context is the copier. */
extern const rr_visitor rr_copier_visitor;

/* Whether any event of the process has been copied. */
bool rr_copier_has_process(const rr_copier *copier, uint32_t process);

void rr_copier_note(rr_copier *copier, uint32_t process, const char *code, const char *text);

/* Call it once for each process that has been copied. Any other is added, with no events. */
void rr_copier_end_process(rr_copier *copier, uint32_t process, int64_t time);

void rr_copier_free(rr_copier *copier);

#endif
