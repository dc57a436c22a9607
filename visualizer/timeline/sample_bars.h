/* Turns one track's samples into bars. A sample's frames hang from the innermost exact span that it was taken
 * in, and those outside that span are left out. A frame that stays from one sample to the next is one bar. */
#ifndef RR_TIMELINE_SAMPLE_BARS_H
#define RR_TIMELINE_SAMPLE_BARS_H

#include "analysis/sample.h"
#include "timeline/tile.h"

/* Names of frames. A zeroed one is empty. */
typedef RR_ARRAY(uint32_t) rr_sample_frames;

/* Appends a stack's frames, outermost first. */
void rr_sample_frames_add(rr_sample_frames *frames, const rr_trace *trace, uint32_t stack);

/* Sets `frames` to a sample's, outermost first, and gives how many of them are not drawn because an exact
 * span lies inside them or stands for them. */
size_t rr_sample_frames_outside(rr_sample_frames *frames, const rr_trace *trace, const rr_span *instant,
                                uint32_t stack);

/* Where a sample's frames go. */
typedef struct {
    int64_t start;   /* of the exact span */
    uint32_t row;    /* of that span's callees */
    bool under_leaf; /* a system call or GC fills that row, so the frames start in the next */
} rr_anchor;

/* The bars that the next sample may lengthen. A zeroed one with `done` set is ready. */
typedef struct {
    void (*done)(void *context, uint32_t row, rr_bar bar);
    void *context;

    rr_bars open;
    rr_anchor anchor;
    int64_t end;
} rr_sample_bars;

void rr_sample_bars_add(rr_sample_bars *bars, const rr_sample *sample, rr_anchor anchor,
                        const uint32_t *frames, size_t count);

/* Ends the open bars, and frees them. */
void rr_sample_bars_finish(rr_sample_bars *bars);

#endif
