/* What raises, callers, defines and assigns share: places and chains of callers as text, finding methods by
 * name, and the closing words on what the trace cannot show. */
#ifndef RR_INQUIRY_H
#define RR_INQUIRY_H

#include "cli/command.h"
#include "cli/tally.h"
#include "trace/walker.h"
#include "wire/details.h"

typedef struct {
    rr_trace *trace;
    rr_buffer out;
    rr_tally tally;
    bool all_frames; /* chains are not folded */
    bool *wanted;    /* by name, after rr_inquiry_want */

    uint8_t *origins; /* private; by name: 1 + its rr_origin_kind, once known */
    rr_buffer chain;  /* private */
} rr_inquiry;

/* The option that sets `all_frames`. */
#define RR_ALL_FRAMES_OPTION(found)                                                                          \
    { "--all-frames", NULL, "show all callers, those in gems and in Ruby too", (found) }

rr_inquiry rr_inquiry_open(const char *path, bool all_frames);

/* Prints what is left, warns of dropped records and of the trace's notes that have `topic` in them, and frees
 * everything. */
void rr_inquiry_close(rr_inquiry *inquiry, const char *topic);

static inline const rr_name *rr_inquiry_name(const rr_inquiry *inquiry, uint32_t name) {
    return &inquiry->trace->names.items[name];
}

/* Whether any process was recording this item of --events. */
bool rr_inquiry_recorded(const rr_inquiry *inquiry, const char *event);

/* A TEXT or NAME detail; empty if there is none. */
rr_bytes rr_inquiry_text(const rr_inquiry *inquiry, const rr_span *span, const char *label);

/* The span's callers, nearest first, as varint names: its `callers`, or else the calls around it. They are
 * folded to the application's own, or to the nearest few if it has none among them. Valid until the next
 * call. */
rr_bytes rr_inquiry_chain(rr_inquiry *inquiry, const rr_span *span);

/* These append to `out`, escaped. */
void rr_inquiry_add_place(rr_inquiry *inquiry, uint32_t name);
/* "path:line in method" */
void rr_inquiry_add_site(rr_inquiry *inquiry, uint32_t name, rr_bytes method);
/* A line for each frame. */
void rr_inquiry_add_chain(rr_inquiry *inquiry, rr_bytes chain, const char *indent);

/* Sets `wanted` to the method that the user means, among the names of `kinds` (RR_KINDS). A method of a
 * module inside a class counts as the class's, because that is where frameworks generate them. If there is
 * none, a name without its modules or class will do, and then any part of one. */
void rr_inquiry_want(rr_inquiry *inquiry, const char *method, uint32_t kinds);

/* Says that the trace has no such `what` and suggests near names. */
void rr_inquiry_say_missing(const rr_inquiry *inquiry, const char *what, const char *wanted, uint32_t kinds);

#endif
