/* A trace's details (wire/details.h), places and threads, in the words that every reader uses for them.
 * Functions with an `out` append to it. */
#ifndef RR_ANALYSIS_DESCRIBE_H
#define RR_ANALYSIS_DESCRIBE_H

#include "trace/read/trace.h"
#include "wire/details.h"

/* One value on one line, safe for a terminal. */
void rr_describe_value(rr_buffer *out, const rr_trace *trace, const rr_detail *detail);

/* A duration after as many spaces as make it `width` columns wide. `sign` goes before it. */
void rr_describe_duration(rr_buffer *out, int width, const char *sign, int64_t ns);

/* "path:line", or the path alone if the line is unknown. Not escaped. */
void rr_describe_place(rr_buffer *out, const rr_name *name);

/* The same with the path shortened (analysis/origin.h), and nothing if it is unknown. */
void rr_describe_short_place(rr_buffer *out, const rr_trace *trace, const rr_name *name);

/* The text that a NAME entry stands for. */
const char *rr_describe_name_entry(const rr_trace *trace, const rr_detail *detail);

/* The text entry with this label, or no bytes. */
rr_bytes rr_describe_text(rr_bytes details, const char *label);

/* The folder that the traced program started in, or no bytes. */
rr_bytes rr_describe_directory(const rr_trace *trace);

/* `thread "name"`, or `thread 3` if it has no name. Not escaped. */
void rr_mention_thread(rr_buffer *out, const rr_thread *thread);

/* The file that a process came from, in a trace that was put together from several; else empty. `start` gets
 * the time at which that file begins. */
rr_bytes rr_describe_file(const rr_process *process, int64_t *start);

/* As a user counts them: a process that calls exec is in the trace twice, and so is its main thread. */
size_t rr_count_processes(const rr_trace *trace);
size_t rr_count_threads(const rr_trace *trace);

/* Appends a method's name without the parts that differ from run to run. Not escaped. */
void rr_describe_steady_name(rr_buffer *out, const char *text);

#endif
