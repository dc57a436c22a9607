/* Trace files for tests: making them in memory, and checking what a reader promises of any file. */
#ifndef RR_TEST_TRACES_H
#define RR_TEST_TRACES_H

#include "analysis/stats.h"
#include "check.h"
#include "trace/read/reading.h"
#include "trace/write/stream.h"
#include "wire/details.h"

/* In the form of a file. */
void add_stack_detail(rr_details *details, const char *label, uint32_t stack);

/* An empty file with no name. */
int scratch_file(void);

/* Appends all that the file holds. */
void read_file(int fd, rr_buffer *out);

/* Opens a finished file, which must open, and takes over `fd`. */
rr_trace *open_trace(int fd);

/* NULL if it is refused. */
rr_trace *open_bytes(rr_bytes file, rr_error *error);

/* Returns how many warnings there are, those from opening it included. */
size_t walk_trace(const rr_trace *trace, const rr_visitor *visitor, void *context);

static inline size_t warnings_of(const rr_trace *trace) {
    return walk_trace(trace, &(rr_visitor){0}, NULL);
}

/* Walks a whole trace into `stats`. */
void collect_stats(rr_stats *stats, rr_trace *trace);

bool is_utf8(rr_bytes text);

/* Walks a trace in order and out of order, and fails on anything that breaks a promise of trace.h or
 * walker.h. Returns how many spans and instants it holds. */
uint64_t audit(rr_trace *trace);

/* The spans of each track that has any, in the order of their ids, as "a(b c) d | e". After a name, ! is cut,
 * + is open and < is clipped; an instant starts with *, and details follow as {"label":value}. Threads'
 * starts and exits are left out. Valid until the next call. */
const char *outline(rr_trace *trace);

/* A trace of random events of every sort, from the current seed. */
typedef struct {
    size_t processes, tracks_each, events;
    size_t flush_one_in; /* 0 to let chunks fill up */
} trace_shape;

/* What a walker must hand out, at `leave` or `instant`. */
typedef struct {
    int64_t start, end, away_ns;
    uint64_t details_hash;
    uint32_t name, depth, flags;
} expected_span;

typedef RR_ARRAY(expected_span) expected_spans;

/* `expected` is NULL, or has an empty list for each track. */
void write_random_trace(int fd, trace_shape shape, expected_spans *expected);

#endif
