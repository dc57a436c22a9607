/* A unit is one request, job, test or `capture` block: a span with the details "unit" and "group". This is on
 * every request's path, and runs no Ruby code but the block. All of it needs the main Ractor's GVL. */
#ifndef RR_SOURCES_UNITS_H
#define RR_SOURCES_UNITS_H

#include "sources/spans.h"
#include "sources/usage.h"
#include "state.h"
#include "trace/flight/recorder.h"

typedef struct rr_unit rr_unit;
struct rr_unit {
    VALUE owner; /* the Rrtrace::Unit */
    VALUE name;
    VALUE subject; /* what `describe` reads */
    /* At the end: adds the arguments, and the group if that was not known at the start. `result` is the
     * block's value, or Qundef if it gave none. */
    void (*describe)(const rr_unit *unit, VALUE result, rr_span_args *args, rr_buffer *group);

    bool described_early; /* also at the start, for a save that comes before the end */

    /* The rest is for units.c. */
    rr_context context;
    int64_t began_ns; /* monotonic */
    rr_usage usage;
    int64_t due_ns; /* when it is overdue; INT64_MAX if it never will be, or has been saved as that */
    rr_flight_moment start;
    char kind[16];
    VALUE result;           /* rb_ensure keeps it alive */
    rr_unit *older, *newer; /* among those that are running */
};

/* Runs the current method's block as this unit, and returns its value. `group` is a String or nil. */
VALUE rr_unit_run(const rr_unit *wanted, rr_bytes kind, VALUE group);

/* The owner's: a String or nil. */
VALUE rr_unit_traceparent(const rr_unit *unit);

/* From now until the stop, a unit that has a saver is overdue once it is slow and has run for `ns`. The
 * watchdog calls `duty`, in forked children too. */
void rr_units_set_overdue(int64_t ns, void (*duty)(void));

typedef struct {
    char kind[16];
    int64_t running_ns;
    rr_flight_moment start;
} rr_overdue_unit;

/* These two are for any thread. The first gives a monotonic time, or INT64_MAX. The second takes all units
 * that are overdue, and describes the oldest. */
int64_t rr_units_next_due(void);
bool rr_units_claim_overdue(rr_overdue_unit *oldest);

#endif
