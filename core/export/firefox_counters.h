/* The Firefox Profiler's counters: a graph for each name in each process. */
#ifndef RR_EXPORT_FIREFOX_COUNTERS_H
#define RR_EXPORT_FIREFOX_COUNTERS_H

#include "export/job.h"
#include "export/spool.h"

typedef struct {
    uint32_t name, track;
    size_t row;
    double last;
} rr_firefox_counter;

/* A zeroed one is empty. */
typedef struct {
    rr_spool spool;
    RR_ARRAY(rr_firefox_counter) all;
    rr_map places;
} rr_firefox_counters;

/* `row` is the place of a thread of its process among the export's threads. */
void rr_firefox_counters_add(rr_firefox_counters *counters, rr_job *job, const rr_slice *slice,
                             const rr_detail *value, size_t row);

/* Writes the member "counters", and frees them. */
void rr_firefox_counters_finish(rr_firefox_counters *counters, rr_job *job);

#endif
