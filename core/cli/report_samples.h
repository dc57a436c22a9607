/* The part of a report that comes from samples, chosen and sorted. */
#ifndef RR_CLI_REPORT_SAMPLES_H
#define RR_CLI_REPORT_SAMPLES_H

#include "analysis/hotspots.h"
#include "analysis/sampled.h"

typedef enum { RR_BY_SELF, RR_BY_TOTAL, RR_BY_CALLS, RR_BY_MAX } rr_report_order;

typedef struct {
    rr_report_order order;
    const char *glob;
    bool by_gem, fold_gems;
    bool waits_apart; /* rows go by running time alone, since one idle thread outweighs all that ran */
    size_t limit, side_limit;
} rr_report_choice;

typedef struct {
    rr_name name; /* with its busiest line */
    rr_sampled_row time;
    int64_t rank, next_rank;
} rr_estimate_row;

typedef struct {
    RR_ARRAY(rr_estimate_row) rows;
    size_t shown; /* the first ones */
} rr_estimate_list;

typedef struct {
    rr_hotspots rows;
    size_t shown; /* the first ones */
} rr_line_list;

typedef struct {
    rr_estimate_list methods, gems;
    rr_line_list lines, waits;  /* the user's lines, by running time and by time suspended */
    RR_ARRAY(char *) gem_names; /* private */
} rr_report_samples;

/* Whether --path, which may be NULL, lets a name through. */
bool rr_report_wants(const rr_trace *trace, const rr_name *name, const char *glob);

void rr_report_samples_choose(rr_report_samples *samples, const rr_trace *trace, const rr_sampled *sampled,
                              const rr_report_choice *choice);
void rr_report_samples_free(rr_report_samples *samples);

#endif
