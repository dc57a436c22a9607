/* What to export, and in which format. */
#ifndef RR_EXPORT_OPTIONS_H
#define RR_EXPORT_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
    RR_EXPORT_PERFETTO,
    RR_EXPORT_CHROME,
    RR_EXPORT_SPEEDSCOPE,
    RR_EXPORT_FIREFOX,
    RR_EXPORT_PPROF,
    RR_EXPORT_FOLDED,
    RR_EXPORT_FORMATS
} rr_export_format;

/* Zeroed options with a `format` export everything. */
typedef struct {
    rr_export_format format;
    int64_t from, to;     /* spans are trimmed to this range; a `to` of 0 is the end */
    int64_t min_duration; /* shorter spans are left out, and their time stays with their parents */
    const char *threads;  /* names or numbers, with commas between */
    bool no_samples;
    void (*progress)(size_t done, size_t total);
} rr_export_options;

#endif
