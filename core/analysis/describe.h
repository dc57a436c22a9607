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

/* The text entry with this label, or no bytes. */
rr_bytes rr_describe_text(rr_bytes details, const char *label);

/* The folder that the traced program started in, or no bytes. */
rr_bytes rr_describe_directory(const rr_trace *trace);

/* `thread "name"`, or `thread 3` if it has no name. Not escaped. */
void rr_mention_thread(rr_buffer *out, const rr_thread *thread);

/* `,"label":value`, to go inside a JSON object that already has a member. */
void rr_json_number(rr_buffer *out, const char *label, int64_t value);
void rr_json_text(rr_buffer *out, const char *label, const char *text);

/* Opens an object in an array, with its "name" as the first member. */
void rr_json_item(rr_buffer *out, rr_bytes name);

/* `,"path":...,"line":...`, each null if it is unknown. */
void rr_json_place(rr_buffer *out, const rr_name *name);

#endif
