/* Walks a trace's chunks and hands out nested spans. The window, the reports and the exports all read a
 * trace this way. Memory follows the open spans, not the size of the trace.
 *
 * Every `enter` is followed by its `leave`, children first. Within a process, calls come in time order;
 * processes interleave a chunk at a time. System calls, GC and users' spans nest in a fiber's stack along
 * with the calls. */
#ifndef RR_TRACE_READ_WALKER_H
#define RR_TRACE_READ_WALKER_H

#include "trace/read/trace.h"

/* Valid during a callback only. The open spans of a track are an array: span[-1] is the parent and
 * span[-depth] the outermost. That holds for an instant too. */
typedef struct {
    int64_t start;
    int64_t end;       /* from here to `callee_ns`, known at `leave` */
    int64_t away_ns;   /* its fiber was switched out */
    int64_t nested_ns; /* spent in direct children of any kind, less their time away */
    int64_t callee_ns; /* the same for the nearest calls alone, through users' spans */
    uint32_t name, track, depth;
    uint32_t flags;   /* RR_SPAN_* */
    rr_bytes details; /* wire/details.h; at `leave`, those of its start and then those of its end */
    uint64_t user;    /* the visitor's own, 0 at `enter` */
} rr_span;

/* A call's own time, its system calls and GC included. */
static inline int64_t rr_span_self_ns(const rr_span *span) {
    return span->end - span->start - span->away_ns - span->callee_ns;
}

/* Any callback may be NULL. */
typedef struct {
    void (*enter)(void *context, rr_span *span);
    void (*leave)(void *context, rr_span *span);
    /* A mark, raise, gap or other event with no length. */
    void (*instant)(void *context, rr_span *span);
    /* A fiber was switched out, or in again. A track starts switched in. */
    void (*pause)(void *context, uint32_t track, int64_t time, bool paused);
    /* Called by rr_reading_walk after each chunk. Returning false ends the walk early. */
    bool (*progress)(void *context, size_t chunks_done);
} rr_visitor;

/* Bytes of details that the open spans may hold together. A chunk that needs more counts as damaged. */
enum { RR_MAX_OPEN_DETAILS = 256 << 20 };

/* For random access and growing files. */
typedef struct rr_walker rr_walker;

typedef enum { RR_WALK_OK, RR_WALK_DAMAGED } rr_walk_result;

rr_walker *rr_walker_new(const rr_trace *trace, const rr_visitor *visitor, void *context);

/* Walks one chunk. Unless it follows the last one walked of its process, that process's open spans are left
 * as RR_SPAN_CUT first. A chunk knows the open spans of the tracks that it has events on, and no others;
 * those that the walker has not met are entered as RR_SPAN_CARRIED, with their true start. */
rr_walk_result rr_walker_chunk(rr_walker *walker, size_t index, rr_error *error);

/* For a walk in the file's order. A span that was cut at a damaged or missing chunk then comes back as
 * RR_SPAN_CLIPPED, starting after that chunk, so that no stretch of it is seen twice. */
void rr_walker_clip_at_breaks(rr_walker *walker);

/* Lets the catalog mend its tables: `adopt` is called with the walker's context before a chunk uses a track
 * that is not known as one of its process's. */
void rr_walker_on_stray_track(rr_walker *walker,
                              void (*adopt)(void *context, uint32_t track, uint32_t process));

/* A track's open spans, outermost first. Valid until the walker next moves. */
rr_span *rr_walker_stack(const rr_walker *walker, uint32_t track, size_t *depth);

/* Leaves all open spans as RR_SPAN_OPEN at the end of the last chunk walked of their process. The walker can
 * then be used again, from any chunk. */
void rr_walker_finish(rr_walker *walker);

void rr_walker_free(rr_walker *walker);

#endif
