/* What raises, callers, defines and assigns share: places and chains of callers as text, finding methods by
 * name, and the closing words on what the trace cannot show. */
#ifndef RR_CLI_LOOKUP_H
#define RR_CLI_LOOKUP_H

#include "analysis/near.h"
#include "cli/command.h"
#include "cli/count_tree.h"
#include "trace/read/walker.h"
#include "wire/details.h"

typedef struct {
    rr_reading *reading;
    const rr_trace *trace;
    rr_buffer out;
    rr_count_tree counts;
    bool all_frames; /* chains are not folded */
    bool *wanted;    /* by name, after rr_lookup_want */

    uint8_t *origins; /* private; by name: 1 + its rr_origin_kind, once known */
    rr_buffer chain;  /* private */
} rr_lookup;

/* The option that sets `all_frames`. */
#define RR_ALL_FRAMES_OPTION(found)                                                                          \
    { "--all-frames", NULL, "show all callers, those in gems and in Ruby too", (found) }

rr_lookup rr_lookup_open(const char *path, bool all_frames);

/* Prints what is left, warns of dropped records and of the trace's notes that have one of `codes`, and frees
 * everything. */
void rr_lookup_close(rr_lookup *lookup, const char *const *codes);

static inline const rr_name *rr_lookup_name(const rr_lookup *lookup, uint32_t name) {
    return &lookup->trace->names.items[name];
}

/* Whether any process was recording this item of --events. */
bool rr_lookup_recorded(const rr_lookup *lookup, const char *event);

/* A TEXT or NAME detail; empty if there is none. */
rr_bytes rr_lookup_text(const rr_lookup *lookup, const rr_span *span, const char *label);

/* The span's callers, nearest first, as varint names: its `callers`, or else the calls around it. They are
 * folded to the application's own, or to the nearest few if it has none among them. Valid until the next
 * call. */
rr_bytes rr_lookup_chain(rr_lookup *lookup, const rr_span *span);

/* These append to `out`, escaped. */
void rr_lookup_add_place(rr_lookup *lookup, uint32_t name);
/* "path:line in method" */
void rr_lookup_add_site(rr_lookup *lookup, uint32_t name, rr_bytes method);
/* A line for each frame. */
void rr_lookup_add_chain(rr_lookup *lookup, rr_bytes chain, const char *indent);

/* Sets `wanted` to the method that the user means, among the names whose kind it `accepts`. A method of a
 * module inside a class counts as the class's, because that is where frameworks generate them. If there is
 * none, a name without its modules or class will do, and then any part of one. */
void rr_lookup_want(rr_lookup *lookup, const char *method, rr_kind_filter *accepts);

/* Says that the trace has no such `what` and suggests near names. */
void rr_lookup_say_missing(const rr_lookup *lookup, const char *what, const char *wanted,
                           rr_kind_filter *accepts);

#endif
