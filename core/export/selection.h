/* Walks a trace and hands a format the part that the options ask for. The time for which a fiber was switched
 * out becomes a slice of its own, so that every format can tell it from the time that the fiber ran. */
#ifndef RR_EXPORT_SELECTION_H
#define RR_EXPORT_SELECTION_H

#include "export/format.h"

/* Fails if the options name a time or a thread that the trace does not have. */
bool rr_selection_check(const rr_trace *trace, const rr_export_options *options, rr_error *error);

/* Ends early once the output has failed. */
void rr_selection_walk(rr_job *job, const rr_format *format);

#endif
