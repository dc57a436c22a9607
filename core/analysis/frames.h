/* What the frames of a trace's stacks have in common. A frame names the line that was running, so one method,
 * block or template has many. */
#ifndef RR_ANALYSIS_FRAMES_H
#define RR_ANALYSIS_FRAMES_H

#include "trace/read/trace.h"

#define RR_NO_FRAME UINT32_MAX

typedef struct {
    const rr_trace *trace;
    /* By name: the one frame that stands for all with its text and path, or RR_NO_FRAME if no stack has it.
     */
    uint32_t *methods;
    bool *own; /* by name: it is a line of the application's own code */
} rr_frames;

/* `glob` says which files are the user's own, or is NULL to ask the trace. */
rr_frames rr_frames_of(const rr_trace *trace, const char *glob);

/* The stack from its innermost own frame outwards, or 0 if it has none. Takes any number. */
uint32_t rr_frames_own_part(const rr_frames *frames, uint32_t stack);

void rr_frames_free(rr_frames *frames);

#endif
