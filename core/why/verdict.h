/* Turns a closed ledger into a unit's findings. */
#ifndef RR_WHY_VERDICT_H
#define RR_WHY_VERDICT_H

#include "why/ledger.h"

/* All of them, however small, largest first. */
rr_findings rr_verdict(const rr_ledger *ledger, rr_vocabulary *words);

/* For each line that they name: a copy of its largest finding, with the time of them all. */
rr_findings rr_verdict_lines(const rr_findings *findings);

/* Joins the CPU findings of a method in which no one line has most of the time. */
void rr_verdict_join_methods(rr_findings *findings);

#endif
