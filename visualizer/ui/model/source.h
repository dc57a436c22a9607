/* The lines of source around a method or a frame. */
#ifndef RR_UI_MODEL_SOURCE_H
#define RR_UI_MODEL_SOURCE_H

#include "trace/read/trace.h"

typedef struct {
    uint32_t name;
    rr_buffer text; /* safe lines; none if the file cannot be read */
    uint32_t first_line;
} rr_source_lines;

void rr_read_source(rr_source_lines *source, const rr_trace *trace, uint32_t process, uint32_t id);

/* Where a process was started, which its relative paths count from. Empty if that is not known. */
rr_bytes rr_directory_of(const rr_trace *trace, uint32_t process);

#endif
