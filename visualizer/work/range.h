/* Walks a period of time as if it were a whole trace: spans are cut to it, and those that began earlier are
 * entered at its start. It reads the period's own chunks, and one more for each track that sleeps into it.
 */
#ifndef RR_WORK_RANGE_H
#define RR_WORK_RANGE_H

#include "timeline/timeline.h"
#include "work/task.h"

typedef struct {
    uint64_t chunk; /* the last before the range with events of the track */
    uint32_t track;
} rr_open_track;

typedef struct {
    int64_t from, to;
    RR_ARRAY(rr_open_track) open_tracks; /* tracks with spans open, by chunk */
} rr_range;

/* On the window's thread. Release `open_tracks.items` with free(). */
rr_range rr_range_of(rr_timeline *timeline, int64_t from, int64_t to);

/* Where a process leaves the range. One that is still running stays to the end, however silent it is. */
int64_t rr_range_end(const rr_range *range, const rr_trace *trace, uint32_t process);

/* Spans cut at the start are RR_SPAN_CLIPPED, and at the end RR_SPAN_OPEN. At `leave`, `details` holds only
 * those of the span's end. `progress` is given the index of the chunk that was just walked, plus one. */
void rr_range_walk(rr_task *task, const rr_range *range, const rr_visitor *visitor, void *context);

#endif
