/* A range's samples or allocations, summed by method and by call path. */
#ifndef RR_WORK_ESTIMATES_H
#define RR_WORK_ESTIMATES_H

#include "analysis/sampled.h"
#include "work/paths.h"
#include "work/profile_options.h"
#include "work/range.h"

typedef struct {
    /* By name, for the caller to free. A frame that is known by its line has its own row, and the others
     * share one for each method. All of a sum is in `running`, where allocations count objects and bytes. */
    rr_sampled_row *rows;
    bool exact; /* every allocation was recorded */
} rr_estimates;

/* For a task's `run`. Adds to `paths` if they have been begun. */
rr_estimates rr_add_up_estimates(rr_task *task, const rr_range *range, const rr_profile_options *options,
                                 rr_paths *paths);

#endif
