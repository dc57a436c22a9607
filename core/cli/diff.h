/* A comparison of two traces, ranked and judged, and the two forms that it is printed in. */
#ifndef RR_CLI_DIFF_H
#define RR_CLI_DIFF_H

#include "analysis/changes.h"
#include "base/text.h"
#include "cli/diff_objects.h"
#include "cli/diff_units.h"
#include "cli/inputs.h"

typedef struct {
    const rr_change *method;
    bool over; /* its calls grew by more than --fail-over allows */
    double rank, next_rank;
} rr_diff_row;

typedef struct {
    rr_inputs inputs[2];
    rr_reading *readings[2];
    rr_unit_changes units; /* only if either side is a folder */
    rr_object_changes objects;
    size_t limit;
    rr_changes changes;
    RR_ARRAY(rr_diff_row) rows; /* the methods that changed */
    size_t shown;               /* the first ones */

    bool checking;
    double percent;
    rr_buffer failures; /* why the check fails, a line each, safe for a terminal */
} rr_diff;

static inline bool rr_diff_of_folders(const rr_diff *diff) {
    return diff->inputs[RR_OLD].several;
}

/* Folders hold different numbers of units, so their figures are compared as means for one. */
static inline double rr_diff_mean(const rr_diff *diff, int side, double sum) {
    return sum / (double)RR_MAX(diff->units.units[side], 1);
}

static inline double rr_diff_calls(const rr_diff *diff, const rr_totals *sides, int side) {
    return rr_diff_mean(diff, side, (double)sides[side].calls);
}

static inline double rr_diff_growth(const rr_diff *diff, int64_t old_sum, int64_t new_sum) {
    return rr_diff_mean(diff, RR_NEW, (double)new_sum) - rr_diff_mean(diff, RR_OLD, (double)old_sum);
}

/* A count, or a mean of counts. */
rr_short_text rr_diff_calls_text(const rr_diff *diff, const rr_totals *sides, int side);

void rr_diff_text(const rr_diff *diff, rr_buffer *out);
void rr_diff_json(const rr_diff *diff, rr_buffer *out);

#endif
