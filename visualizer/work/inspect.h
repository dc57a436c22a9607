/* All that the file knows of one span or event. Tiles hold only its name and times. */
#ifndef RR_WORK_INSPECT_H
#define RR_WORK_INSPECT_H

#include "timeline/navigate.h"
#include "timeline/sample_bars.h"
#include "work/task.h"

typedef struct {
    rr_task task;
    rr_place place;
    bool found;
    rr_span span;               /* as at its `leave` */
    RR_ARRAY(uint32_t) callers; /* names, nearest first; frames if the stack is known, and else spans */
    rr_buffer details;
    uint32_t stack;   /* that it began in, or 0 */
    uint64_t samples; /* that a sampled frame stands for */

    /* Of a raise. */
    bool rescued;
    uint32_t rescue;   /* its name */
    rr_buffer rescuer; /* the method that it was in, if that is known */

    bool finishing; /* private from here */
    bool seeks_rescue;
    int64_t exception;
    rr_sample_frames frames;
} rr_inspection;

rr_inspection *rr_inspect_start(const rr_trace *trace, const rr_place *place, rr_wake wake);

#endif
