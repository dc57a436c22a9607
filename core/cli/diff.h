/* A comparison of two traces, ranked and judged, and the two forms that it is printed in. */
#ifndef RR_CLI_DIFF_H
#define RR_CLI_DIFF_H

#include "analysis/changes.h"

typedef struct {
    const rr_change *method;
    bool over; /* its calls grew by more than --fail-over allows */
    uint64_t rank, next_rank;
} rr_diff_row;

typedef struct {
    rr_reading *readings[2];
    rr_changes changes;
    RR_ARRAY(rr_diff_row) rows; /* the methods that changed */
    size_t shown;               /* the first ones */

    bool checking;
    double percent;
    rr_buffer failures; /* why the check fails, a line each, safe for a terminal */
} rr_diff;

void rr_diff_text(const rr_diff *diff, rr_buffer *out);
void rr_diff_json(const rr_diff *diff, rr_buffer *out);

#endif
