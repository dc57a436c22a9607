/* What a format implements. Each is one file here. */
#ifndef RR_EXPORT_FORMAT_H
#define RR_EXPORT_FORMAT_H

#include "analysis/sample.h"
#include "export/job.h"

/* V8 holds no string above 512 MB, and a viewer needs several times the size of its JSON. */
#define RR_TOO_BIG_FOR_A_BROWSER ((uint64_t)256 << 20)

typedef struct {
    const char *name;
    const char *endings[4];
    const char *viewer;
    uint64_t too_big; /* bytes from which the viewer struggles, or 0 */
    bool gzip;
    size_t state_size; /* of `job->state`, which starts zeroed */

    void (*begin)(rr_job *job);
    /* On one track, these two come in time order and nest. `enter` may be NULL. */
    void (*enter)(rr_job *job, rr_slice *slice);
    void (*leave)(rr_job *job, rr_slice *slice);
    /* NULL if the format has no place for instants. */
    void (*instant)(rr_job *job, rr_slice *slice);
    /* For a format with no time axis; `inside` is the innermost open slice, or NULL. Without it, samples come
     * as slices of their frames, on tracks of their own. */
    void (*sample)(rr_job *job, uint32_t track, rr_slice *inside, const rr_sample *sample);
    /* Called after a failed write too, to release the state. */
    void (*end)(rr_job *job);
} rr_format;

extern const rr_format rr_perfetto, rr_chrome, rr_speedscope, rr_firefox, rr_pprof, rr_folded;

#endif
