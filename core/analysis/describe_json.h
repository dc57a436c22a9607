/* A trace's details (wire/details.h) and places, as members of a JSON object that the caller has opened. */
#ifndef RR_ANALYSIS_DESCRIBE_JSON_H
#define RR_ANALYSIS_DESCRIBE_JSON_H

#include "base/json.h"
#include "trace/read/trace.h"

/* A member for each entry. */
void rr_describe_details_json(rr_json *json, const rr_trace *trace, rr_bytes details);

/* "path" and "line", each null if it is unknown. */
void rr_describe_place_json(rr_json *json, const rr_name *name);

/* The same as rr_describe_details_json, without the stacks. */
void rr_describe_short_details_json(rr_json *json, const rr_trace *trace, rr_bytes details);

#endif
