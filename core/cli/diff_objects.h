/* The allocations of two traces side by side. They are matched by class and by the user's method that made
 * them, since lines move between versions of a program. */
#ifndef RR_CLI_DIFF_OBJECTS_H
#define RR_CLI_DIFF_OBJECTS_H

#include "base/json.h"
#include "trace/read/reading.h"

typedef struct {
    const char *class_name;
    rr_name line; /* the one that made the most, in the newer trace if it is there */
    const rr_trace *trace;
    double objects[2], bytes[2];
} rr_object_change;

/* A zeroed one is empty. */
typedef struct {
    bool compared, estimated;
    rr_object_change sum;
    RR_ARRAY(rr_object_change) rows; /* those that changed, the most in bytes first */
} rr_object_changes;

/* Compares nothing unless both have allocations. Each side's figures are divided by its `units`, unless that
 * is 0. `glob` names the user's own files, or is NULL. The traces must stay open. */
rr_object_changes rr_object_changes_of(rr_reading *const readings[2], const uint64_t units[2],
                                       const char *glob);

/* A `limit` of 0 gives all rows. */
void rr_object_changes_text(const rr_object_changes *changes, size_t limit, rr_buffer *out);
void rr_object_changes_json(const rr_object_changes *changes, size_t limit, rr_json *json);

#endif
