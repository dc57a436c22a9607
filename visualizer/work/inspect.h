/* All that the file knows of one span or event. Tiles hold only its name and times. */
#ifndef RR_WORK_INSPECT_H
#define RR_WORK_INSPECT_H

#include "timeline/navigate.h"
#include "work/task.h"

typedef struct {
    rr_task task;
    rr_place place;
    bool found;
    rr_span span;               /* as at its `leave` */
    RR_ARRAY(uint32_t) callers; /* names, nearest first */
    rr_buffer details;

    bool finishing; /* private */
} rr_inspection;

rr_inspection *rr_inspect_start(const rr_trace *trace, const rr_place *place, rr_wake wake);

#endif
