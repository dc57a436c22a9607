/* Copies a range of a trace, which may still be growing, into a new file that starts at time 0. */
#ifndef RR_WORK_SAVE_H
#define RR_WORK_SAVE_H

#include "work/range.h"

typedef struct {
    rr_task task;
    rr_range range;
    char path[4200];
    bool saved;
    rr_error error; /* if not */
} rr_save;

/* Picks a name in `folder` that is not in use. */
rr_save *rr_save_start(rr_timeline *timeline, int64_t from, int64_t to, const char *folder, rr_wake wake);

#endif
