/* The members and items that the commands' JSON is made of. All functions append. */
#ifndef RR_ANALYSIS_JSON_H
#define RR_ANALYSIS_JSON_H

#include "trace/read/trace.h"

/* `,"label":value`, to go inside a JSON object that already has a member. */
void rr_json_number(rr_buffer *out, const char *label, int64_t value);
void rr_json_text(rr_buffer *out, const char *label, const char *text);

/* Opens an object in an array, with its "name" as the first member. */
void rr_json_item(rr_buffer *out, rr_bytes name);

/* `,"path":...,"line":...`, each null if it is unknown. */
void rr_json_place(rr_buffer *out, const rr_name *name);

#endif
