/* What `rrtrace memory` has found, and the two forms that it is printed in. */
#ifndef RR_CLI_MEMORY_H
#define RR_CLI_MEMORY_H

#include "analysis/leaks.h"

typedef struct {
    rr_objects objects;
    rr_object_groups made[RR_OBJECT_GROUPINGS]; /* sorted */
    rr_leaks leaks;
    size_t limit, side_limit; /* rows by line, and of the other groupings; 0 for all */
} rr_memory_report;

static inline size_t rr_memory_shown(const rr_object_groups *groups, size_t limit) {
    return limit ? RR_MIN(groups->groups.count, limit) : groups->groups.count;
}

void rr_memory_text(const rr_memory_report *report, rr_buffer *out);
void rr_memory_json(const rr_memory_report *report, rr_buffer *out);

#endif
