/* The bytes of an export on their way to its file. After a failure, the rest are thrown away. */
#ifndef RR_EXPORT_OUTPUT_H
#define RR_EXPORT_OUTPUT_H

#include "base/json.h"
#include "export/gzip.h"

typedef struct {
    rr_buffer bytes;       /* append here */
    rr_json json;          /* or write here, into the same bytes */
    uint64_t size;         /* passed on so far, before compression */
    int failure;           /* an errno, or 0 */
    const char *failed_to; /* "cannot ..." */
    int fd;
    rr_gzip *gzip;
} rr_output;

void rr_output_init(rr_output *output, int fd, bool gzip);
void rr_output_flush(rr_output *output);

/* Call this often: it writes the bytes once there are enough. */
static inline void rr_output_pass(rr_output *output) {
    if (output->bytes.size >= 1 << 18) rr_output_flush(output);
}

/* Notes errno, unless something has failed before. */
void rr_output_fail(rr_output *output, const char *failed_to);

/* Writes the rest and frees the buffers. */
void rr_output_finish(rr_output *output);

#endif
