/* Boils stacks down to what a user can act on: a line of the application's own code, what that line called,
 * and where most of that time was in the end. */
#ifndef RR_ANALYSIS_HOTSPOTS_H
#define RR_ANALYSIS_HOTSPOTS_H

#include "analysis/frames.h"
#include "base/json.h"

/* Samples or spans that had one stack. `usual_ns` is their time in a call to compare with, or 0. */
typedef struct {
    uint32_t stack;
    uint64_t count;
    int64_t ns, usual_ns;
} rr_stack_time;

typedef RR_ARRAY(rr_stack_time) rr_stack_times;

typedef struct {
    uint32_t line;   /* the innermost own frame; in a stack with none, the innermost that has a path */
    uint32_t callee; /* the method that it called for over half of the time, or RR_NO_FRAME */
    uint32_t mostly; /* the deepest method below that which still has over half, or RR_NO_FRAME */
    bool skips;      /* there are frames between these two */
    uint64_t count;
    int64_t ns, usual_ns, extra_ns;
} rr_hotspot;

typedef RR_ARRAY(rr_hotspot) rr_hotspots;

/* The largest `extra_ns` first. The trace must know the stacks. The caller frees the items. */
rr_hotspots rr_hotspots_of(const rr_frames *frames, const rr_stack_time *times, size_t count);

/* Appends "String#parameterize > … > String#gsub", or else the line's own method. Not escaped. */
void rr_hotspot_calls(rr_buffer *out, const rr_trace *trace, const rr_hotspot *hotspot);

/* The members "name", "path", "line", "callee" and "mostly_in". */
void rr_hotspot_json(rr_json *json, const rr_trace *trace, const rr_hotspot *hotspot);

/* An array of objects with those members, "samples" and "ns". */
void rr_hotspots_json(rr_json *json, const char *key, const rr_trace *trace, const rr_hotspot *hotspots,
                      size_t count);

#endif
