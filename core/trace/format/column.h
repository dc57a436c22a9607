/* Packs a column with zstd. The library is loaded at first use, so nothing needs it to build; without it,
 * columns are stored as they are. */
#ifndef RR_TRACE_FORMAT_COLUMN_H
#define RR_TRACE_FORMAT_COLUMN_H

#include "base/buffer.h"
#include "trace/format/format.h"

/* A zeroed one is ready. One thread uses it at a time. */
typedef struct {
    void *compressor, *decompressor;
} rr_packer;

bool rr_zstd_available(void);
#define RR_NO_ZSTD                                                                                           \
    "is compressed, and the zstd library is missing: install libzstd1 (apt), libzstd (dnf) or zstd (brew)"

/* Appends the stored form of `plain` to `out`. A `noisy` one has few long repeats. */
rr_column rr_column_pack(rr_packer *packer, rr_bytes plain, bool noisy, rr_buffer *out);

static inline bool rr_column_packed(rr_column column) {
    return column.stored_size != column.size;
}

/* Reads a column from `stored`. The result points there or into `room`. Sets `stored->failed` on failure. */
rr_bytes rr_column_unpack(rr_packer *packer, rr_column column, rr_cursor *stored, rr_buffer *room);

void rr_packer_free(rr_packer *packer);

#endif
