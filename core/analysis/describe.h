/* Details (wire/details.h) as JSON and as text. All functions append. */
#ifndef RR_DESCRIBE_H
#define RR_DESCRIBE_H

#include "trace/trace.h"
#include "wire/details.h"

/* Each entry as `,"label":value`, to go inside an object that already has a member. */
void rr_describe_json(rr_buffer *out, const rr_trace *trace, rr_bytes details);

/* One value on one line, safe for a terminal. */
void rr_describe_value(rr_buffer *out, const rr_trace *trace, const rr_detail *detail);

/* "path:line", or the path alone if the line is unknown. Not escaped. */
void rr_describe_place(rr_buffer *out, const rr_name *name);

#endif
