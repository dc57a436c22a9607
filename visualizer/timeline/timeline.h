/* A trace at every zoom, in bounded memory. Each process has a tree of tiles: a leaf for each chunk, and a
 * coarser tile for every eight neighbours. A view takes the coarsest tiles that are as sharp as its pixels,
 * so its cost follows the pixels and not the spans. Any tile can be dropped and built again from the file.
 *
 * One thread at a time may call these. Tiles stay valid until the next rr_timeline_update, _reach, _fold or
 * _forget. */
#ifndef RR_TIMELINE_TIMELINE_H
#define RR_TIMELINE_TIMELINE_H

#include "timeline/state.h"

/* The trace stays the caller's. */
rr_timeline *rr_timeline_new(rr_trace *trace, rr_wake wake);
void rr_timeline_free(rr_timeline *timeline);

/* Begins a frame: takes in finished tiles, and new chunks until CLOCK_MONOTONIC reaches `deadline`. */
void rr_timeline_update(rr_timeline *timeline, int64_t deadline);

/* Takes in every chunk that begins by `time`, however long that takes, within the budgets. */
void rr_timeline_reach(rr_timeline *timeline, int64_t time);

/* Ends a frame: has the tiles that its covers lacked built. */
void rr_timeline_request_tiles(rr_timeline *timeline);

/* rr_trace_refresh, made safe against the loader. */
bool rr_timeline_refresh(rr_timeline *timeline);

static inline bool rr_timeline_behind(const rr_timeline *timeline) {
    return timeline->taken < timeline->trace->forgotten + timeline->trace->chunks.count;
}

/* Starts again from the first chunk. */
void rr_timeline_fold(rr_timeline *timeline, unsigned fold);

/* Where a process's open spans end, as far as is known. */
int64_t rr_timeline_process_end(const rr_timeline *timeline, uint32_t process);

#endif
