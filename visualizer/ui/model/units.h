/* The requests, jobs and tests of the open trace: which one is shown with its findings, and which finding is
 * lit. */
#ifndef RR_UI_MODEL_UNITS_H
#define RR_UI_MODEL_UNITS_H

#include "ui/model/lanes.h"
#include "ui/model/measure.h"
#include "work/units.h"

typedef struct {
    const rr_trace *trace;
    rr_viewport *view;
    rr_lanes *lanes;
    rr_measure *measure;
    rr_wake wake;

    rr_units_task *found;
    const rr_why_unit *open; /* NULL for none */
    const rr_finding *lit;   /* likewise */
    bool beside;             /* there is room for the findings beside the lanes */

    enum { RR_WANTS_NO_UNIT, RR_WANTS_SAVED_UNIT, RR_WANTS_UNIT } wants; /* once they are found */
    uint32_t wanted_track;
    int64_t wanted_time;
} rr_units;

/* Looks for them, unless that has been done and the trace has not grown. */
void rr_units_find(rr_units *units);

/* Opens the unit that the trace was saved for, if it is such a save. */
void rr_units_open_saved(rr_units *units);

/* Opens the unit that runs on a track at a time, or else the slowest. */
void rr_units_open(rr_units *units, uint32_t track, int64_t time);

void rr_units_close(rr_units *units);

/* Lights a finding of the open unit, or puts it out. Ignores an index that it does not have. */
void rr_units_light(rr_units *units, size_t finding);

/* Each frame: opens what was asked for once it is found. */
void rr_units_update(rr_units *units);

void rr_units_free(rr_units *units);

#endif
