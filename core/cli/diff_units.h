/* The units of two sets of traces, by group: how long they took on each side, and which causes grew or
 * shrank. Memory follows the number of groups and distinct causes. */
#ifndef RR_CLI_DIFF_UNITS_H
#define RR_CLI_DIFF_UNITS_H

#include "analysis/histogram.h"
#include "base/json.h"
#include "base/map.h"
#include "why/why.h"

/* A cause is matched without its line, which a deploy moves. */
typedef struct {
    rr_finding examples[2]; /* the largest on each side; its `subject` is NULL if that side has none */
    double ns[2], count[2]; /* sums, and after rr_unit_changes_rank, means for a unit */
} rr_cause_change;

typedef struct {
    char *name;
    rr_histogram durations[2];
    RR_ARRAY(rr_cause_change) causes;
    rr_interner keys;
} rr_group_change;

/* A zeroed one is empty. */
typedef struct {
    RR_ARRAY(rr_group_change) groups;
    uint64_t units[2];
    rr_interner keys;
} rr_unit_changes;

/* `side` is RR_OLD or RR_NEW. */
void rr_unit_changes_add(rr_unit_changes *changes, int side, const rr_why *why);

/* Puts the largest changes first. Nothing can be added afterwards. */
void rr_unit_changes_rank(rr_unit_changes *changes);

/* A `limit` of 0 gives all groups. */
void rr_unit_changes_text(const rr_unit_changes *changes, size_t limit, rr_buffer *out);
void rr_unit_changes_json(const rr_unit_changes *changes, size_t limit, rr_json *json);

void rr_unit_changes_free(rr_unit_changes *changes);

#endif
