/* What many units have in common. Memory follows the number of groups and lines, not that of units. */
#ifndef RR_WHY_OVERVIEW_H
#define RR_WHY_OVERVIEW_H

#include "analysis/histogram.h"
#include "base/map.h"
#include "why/unit.h"

/* One finding, summed over the units that have it. */
typedef struct {
    rr_finding sum;
    uint64_t units;
    int64_t largest_ns;
    /* The same sums for those in which it stood out. */
    uint64_t explains, explains_count;
    int64_t explains_ns;
} rr_common_finding;

typedef struct {
    RR_ARRAY(rr_common_finding) all; /* largest first, after rr_why_overview_finish */
    rr_interner keys;                /* private */
} rr_common_findings;

typedef struct {
    const char *kind;
    uint32_t number;
    char *name;
    char *file; /* of the slowest unit */
    char *sentence;
    rr_histogram durations;
    int64_t total_ns;
    rr_common_findings findings;
} rr_why_group;

/* A zeroed one is empty. */
typedef struct {
    RR_ARRAY(rr_why_group) groups; /* most time first, after rr_why_overview_finish */
    rr_common_findings lines;      /* each is worded as in the unit where it was largest */
    uint64_t units;
    int64_t total_ns;
    rr_interner notes, names; /* the second is private */
} rr_why_overview;

/* The unit should have its `lines`. Gives its group's number. */
uint32_t rr_why_overview_add(rr_why_overview *overview, const rr_why_unit *unit, const char *file);

/* Sorts, and gives the groups their sentences. Add nothing afterwards. */
void rr_why_overview_finish(rr_why_overview *overview);

/* Appends the phrase for one of the group's few main causes, counted from 0. False if there is no such. */
bool rr_why_group_cause(rr_buffer *out, const rr_why_group *group, size_t rank);

void rr_why_overview_free(rr_why_overview *overview);

#endif
