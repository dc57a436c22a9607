/* Durations in bounded memory. Percentiles are exact up to RR_HISTOGRAM_EXACT values, and within 1% beyond.
 */
#ifndef RR_ANALYSIS_HISTOGRAM_H
#define RR_ANALYSIS_HISTOGRAM_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"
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

/* Octave 0 counts each value below 1 << RR_HISTOGRAM_BITS. Every later one splits a doubling into as many
 * buckets. */
enum { RR_HISTOGRAM_BITS = 6 };

RR_INLINE uint64_t **rr_histogram_octave(const rr_histogram *histogram, uint64_t ns, size_t *bucket) {
    enum { STEPS = 1 << RR_HISTOGRAM_BITS };
    unsigned shift = (63 ^ (unsigned)__builtin_clzll(ns | STEPS)) - RR_HISTOGRAM_BITS;
    *bucket = (ns >> shift) & (STEPS - 1);
    return &histogram->octaves[shift + (ns >= STEPS)];
}

/* Adds a value that sets no record and needs no memory, as nearly all do. Otherwise false, and nothing is
 * done. */
RR_INLINE bool rr_histogram_add_usual(rr_histogram *histogram, int64_t ns) {
    if (RR_UNLIKELY(ns >= histogram->max || ns < histogram->min || !histogram->octaves)) return false;
    size_t bucket;
    uint64_t *octave = *rr_histogram_octave(histogram, (uint64_t)ns, &bucket);
    if (RR_UNLIKELY(!octave)) return false;
    octave[bucket]++;
    histogram->count++;
    return true;
}

/* The smallest value that `percent` of the values do not exceed, or 0 if there are none. */
int64_t rr_histogram_percentile(const rr_histogram *histogram, unsigned percent);

/* Calls `callback` for each value or bucket in rising order, until it returns false. */
void rr_histogram_each(const rr_histogram *histogram,
                       bool (*callback)(void *context, int64_t ns, uint64_t count), void *context);

void rr_histogram_free(rr_histogram *histogram);

#endif
