/* The methods of two traces side by side. They are matched by name alone, because files and lines move
 * between versions of a program, and without the parts of a name that differ from run to run. */
#ifndef RR_ANALYSIS_CHANGES_H
#define RR_ANALYSIS_CHANGES_H

#include "analysis/caveats.h"
#include "trace/read/reading.h"

enum { RR_OLD, RR_NEW };

typedef struct {
    uint64_t calls;
    int64_t total_ns, self_ns;
} rr_totals;

typedef struct {
    rr_name name; /* with the place that it has in the newer trace, if it is there */
    const rr_trace *trace;
    rr_totals sides[2];
} rr_change;

/* A zeroed one is empty. */
typedef struct {
    RR_ARRAY(rr_change) methods;
    rr_totals sums[2]; /* calls and self time of all methods */
    rr_caveats caveats[2];
    rr_interner keys; /* private */
} rr_changes;

/* Adds RR_OLD, and then RR_NEW. With a `glob`, only methods whose path matches it count. The trace must stay
 * open. */
void rr_changes_add(rr_changes *changes, int side, rr_reading *reading, const char *glob);

void rr_changes_free(rr_changes *changes);

#endif
