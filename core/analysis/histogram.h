/* Durations in bounded memory. Percentiles are exact up to RR_HISTOGRAM_EXACT values, and within 1% beyond.
 */
#ifndef RR_HISTOGRAM_H
#define RR_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

enum { RR_HISTOGRAM_EXACT = 128 };

/* A zeroed one is empty. */
typedef struct {
    uint64_t count;
    int64_t min, max;

    RR_ARRAY(int64_t) values; /* private */
    uint64_t **octaves;       /* private */
} rr_histogram;

/* `ns` is not negative. */
void rr_histogram_add(rr_histogram *histogram, int64_t ns);

/* The smallest value that `percent` of the values do not exceed, or 0 if there are none. */
int64_t rr_histogram_percentile(const rr_histogram *histogram, unsigned percent);

/* Calls `visit` for each value or bucket in rising order, until it returns false. */
void rr_histogram_each(const rr_histogram *histogram,
                       bool (*visit)(void *context, int64_t ns, uint64_t count), void *context);

void rr_histogram_free(rr_histogram *histogram);

#endif
