/* Packs a column with zstd. */
#ifndef RR_TRACE_FORMAT_COLUMN_H
#define RR_TRACE_FORMAT_COLUMN_H

#include "base/buffer.h"
#include "trace/format/format.h"

/* A zeroed one is ready. One thread uses it at a time. */
typedef struct {
    struct ZSTD_CCtx_s *compressor;
    struct ZSTD_DCtx_s *decompressor;
} rr_packer;

/* Appends the stored form of `plain` to `out`. A `noisy` one has few long repeats. */
rr_column rr_column_pack(rr_packer *packer, rr_bytes plain, bool noisy, rr_buffer *out);

/* Reads a column from `stored`. The result points there or into `room`. Sets `stored->failed` on failure. */
rr_bytes rr_column_unpack(rr_packer *packer, rr_column column, rr_cursor *stored, rr_buffer *room);

void rr_packer_free(rr_packer *packer);

#endif
