/* A report's rows, chosen and sorted, and the two forms that it is printed in. */
#ifndef RR_CLI_REPORT_H
#define RR_CLI_REPORT_H

#include "analysis/profile.h"
#include "cli/inputs.h"
#include "cli/report_samples.h"

typedef struct {
    const rr_name *name;
    const rr_name_stats *stats;
    int64_t rank;
} rr_report_row;

typedef struct {
    RR_ARRAY(rr_report_row) rows;
    size_t shown; /* the first ones */
} rr_report_list;

typedef struct {
    const rr_reading *reading;
    const rr_trace *trace;
    const rr_inputs *inputs;
    rr_profile profile;
    rr_report_list methods, gems, loads, spans, locks, syscalls, gc, slowest;
    rr_report_samples samples;
    bool by_gem, fold_gems;
    int64_t self_ns; /* of all methods, listed or not */
    int64_t loading_ns, stall_ns;
} rr_report;

static inline const rr_split *rr_report_split(const rr_report *report, const rr_report_row *row) {
    return &report->profile.slowest[row->name - report->trace->names.items];
}

void rr_report_text(const rr_report *report, rr_buffer *out);
void rr_report_json(const rr_report *report, rr_buffer *out);

#endif
