/* What is still alive by line, and whether that goes on growing. */
#ifndef RR_ANALYSIS_LEAKS_H
#define RR_ANALYSIS_LEAKS_H

#include "analysis/object_groups.h"

enum { RR_TREND_POINTS = 6 };

typedef enum { RR_TREND_UNKNOWN, RR_TREND_STEADY, RR_TREND_GROWING } rr_trend_verdict;

/* Of one line in one process: one in which it grows if there is any, and of those where it holds the most. */
typedef struct {
    rr_trend_verdict verdict;
    uint32_t process;
    size_t count;
    uint64_t bytes[RR_TREND_POINTS]; /* at censuses that are spread over the trace, up to its last */
} rr_trend;

typedef struct {
    rr_object_groups alive;    /* at each process's last census, sorted */
    RR_ARRAY(rr_trend) trends; /* by a group's id */
} rr_leaks;

rr_leaks rr_leaks_find(const rr_objects *objects, rr_own_code *own);
void rr_leaks_free(rr_leaks *leaks);

#endif
