/* A range's samples, summed by method and by call path. */
#ifndef RR_WORK_ESTIMATES_H
#define RR_WORK_ESTIMATES_H

#include "analysis/sampled.h"
#include "work/paths.h"
#include "work/profile_options.h"
#include "work/range.h"

/* For a task's `run`. Gives a row for each name, which the caller frees, with all of each sum in `running`. A
 * frame that is known by its line has its own row, and the others share one for each method. Adds to `paths`
 * if they have been begun. */
rr_sampled_row *rr_add_up_estimates(rr_task *task, const rr_range *range, const rr_profile_options *options,
                                    rr_paths *paths);

#endif
