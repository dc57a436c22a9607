/* Makes up traces at random, and remembers every span so that tests can compare against the truth. */
#ifndef MADE_UP_H
#define MADE_UP_H

#include "trace/read/trace.h"

typedef struct {
    unsigned processes, threads, fibers; /* threads in each process, and fibers in each thread */
    size_t events;
    unsigned depth;     /* the most that stacks reach */
    size_t flush_every; /* events; 0 leaves chunks full */
    bool one_loop;      /* the outermost call lasts to the end */
} made_up_plan;

typedef struct {
    int64_t start, end;
    uint32_t name, track, depth;
    int32_t parent; /* its index, or -1 */
    bool instant;
} true_span;

typedef struct {
    char path[64];
    RR_ARRAY(true_span) spans; /* by start within a track */
} made_up;

made_up made_up_trace(made_up_plan plan);
rr_trace *made_up_open(const made_up *made);
void made_up_free(made_up *made);

/* For timelines with no window. */
void wake_nobody(void);

#endif
