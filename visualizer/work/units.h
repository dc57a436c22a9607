/* `rrtrace why` as a task: the units of the open trace, or of many files. */
#ifndef RR_WORK_UNITS_H
#define RR_WORK_UNITS_H

#include "why/why.h"
#include "work/task.h"

typedef struct {
    rr_why_unit unit; /* of a file, without its findings */
    size_t file;
} rr_found_unit;

typedef struct {
    rr_task task;
    RR_ARRAY(char *) paths;
    RR_ARRAY(rr_found_unit) units;
    size_t skipped;       /* files that are damaged, or are no traces */
    rr_warnings problems; /* with those */

    size_t chunks_walked; /* private */
} rr_units_task;

/* Its findings have their periods and their lines' text. */
rr_units_task *rr_units_of_trace_start(const rr_trace *trace, rr_wake wake);

rr_units_task *rr_units_of_files_start(char *const *paths, size_t count, rr_wake wake);

#endif
