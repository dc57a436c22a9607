#include "analysis/histogram.h"

#include <string.h>

enum { STEPS = 1 << RR_HISTOGRAM_BITS, OCTAVES = 64 - RR_HISTOGRAM_BITS };

static void count_in_bucket(rr_histogram *histogram, uint64_t ns) {
    size_t bucket;
    uint64_t **octave = rr_histogram_octave(histogram, ns, &bucket);
    if (!*octave) *octave = rr_alloc(STEPS * sizeof **octave);
    (*octave)[bucket]++;
}

static RR_NOINLINE void add_exactly(rr_histogram *histogram, int64_t ns) {
    size_t at = histogram->values.count;
    RR_PUSH(histogram->values);
    int64_t *values = histogram->values.items;
    for (; at && values[at - 1] > ns; at--) values[at] = values[at - 1];
    values[at] = ns;
    histogram->min = values[0];
    if (histogram->values.count <= RR_HISTOGRAM_EXACT) return;

    histogram->octaves = rr_alloc(OCTAVES * sizeof *histogram->octaves);
    for (at = 0; at < histogram->values.count; at++) count_in_bucket(histogram, (uint64_t)values[at]);
    free(values);
    memset(&histogram->values, 0, sizeof histogram->values);
}

void rr_histogram_add(rr_histogram *histogram, int64_t ns) {
    histogram->count++;
    histogram->min = RR_MIN(histogram->min, ns);
    histogram->max = RR_MAX(histogram->max, ns);
    if (RR_LIKELY(histogram->octaves))
        count_in_bucket(histogram, (uint64_t)ns);
    else
        add_exactly(histogram, ns);
}

void rr_histogram_each(const rr_histogram *histogram,
                       bool (*callback)(void *context, int64_t ns, uint64_t count), void *context) {
    for (size_t at = 0; at < histogram->values.count; at++)
        if (!callback(context, histogram->values.items[at], 1)) return;
    for (unsigned octave = 0; histogram->octaves && octave < OCTAVES; octave++) {
        for (uint64_t step = 0; histogram->octaves[octave] && step < STEPS; step++) {
            uint64_t count = histogram->octaves[octave][step];
            int64_t middle = (int64_t)(octave ? ((2 * (STEPS + step) + 1) << (octave - 1)) / 2 : step);
            if (count && !callback(context, RR_MAX(histogram->min, RR_MIN(middle, histogram->max)), count))
                return;
        }
    }
}

typedef struct {
    uint64_t rank;
    int64_t found;
} search;

static bool seek_rank(void *context, int64_t ns, uint64_t count) {
    search *search = context;
    search->found = ns;
    if (count >= search->rank) return false;
    search->rank -= count;
    return true;
}

int64_t rr_histogram_percentile(const rr_histogram *histogram, unsigned percent) {
    search search = {(histogram->count * percent + 99) / 100, 0};
    rr_histogram_each(histogram, seek_rank, &search);
    return search.found;
}

void rr_histogram_free(rr_histogram *histogram) {
    for (unsigned octave = 0; histogram->octaves && octave < OCTAVES; octave++)
        free(histogram->octaves[octave]);
    free(histogram->octaves);
    free(histogram->values.items);
    *histogram = (rr_histogram){0};
}
