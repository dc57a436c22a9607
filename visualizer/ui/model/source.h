/* The lines of source around a span's method. */
#ifndef RR_UI_MODEL_SOURCE_H
#define RR_UI_MODEL_SOURCE_H

#include "timeline/navigate.h"

typedef struct {
    rr_buffer text; /* safe lines; none if the file cannot be read */
    uint32_t first_line;
} rr_source_lines;

void rr_read_source(rr_source_lines *source, const rr_trace *trace, const rr_place *place);

/* Where a process was started, which its relative paths count from. Empty if that is not known. */
rr_bytes rr_directory_of(const rr_trace *trace, uint32_t process);

#endif
