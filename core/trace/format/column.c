#include "trace/format/column.h"

#include <zstd.h>

#include "base/memory.h"

/* Noise shrinks by entropy coding alone. Looking for repeats in it would take half of zstd's time. */
static size_t compress(ZSTD_CCtx *compressor, uint8_t *to, rr_bytes plain, bool noisy) {
    enum { LEVEL = 1 };
    if (!noisy) return ZSTD_compressCCtx(compressor, to, plain.size, plain.data, plain.size, LEVEL);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_compressionLevel, LEVEL);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_hashLog, 6);
    ZSTD_CCtx_setParameter(compressor, ZSTD_c_minMatch, 7);
    return ZSTD_compress2(compressor, to, plain.size, plain.data, plain.size);
}

rr_column rr_column_pack(rr_packer *packer, rr_bytes plain, bool noisy, rr_buffer *out) {
    enum { WORTH_PACKING = 128 };
    size_t packed = plain.size;
    if (plain.size >= WORTH_PACKING) {
        if (!packer->compressor) packer->compressor = ZSTD_createCCtx();
        uint8_t *to = rr_buffer_reserve(out, plain.size);
        /* zstd's errors, such as too little room, are sizes close to SIZE_MAX. */
        if (packer->compressor) packed = compress(packer->compressor, to, plain, noisy);
    }
    if (packed < plain.size) {
        out->size += packed;
        return (rr_column){(uint32_t)packed, (uint32_t)plain.size};
    }
    rr_buffer_append(out, plain.data, plain.size);
    return (rr_column){(uint32_t)plain.size, (uint32_t)plain.size};
}

rr_bytes rr_column_unpack(rr_packer *packer, rr_column column, rr_cursor *stored, rr_buffer *room) {
    rr_bytes bytes = rr_cursor_take(stored, column.stored_size);
    if (stored->failed || column.stored_size == column.size) return bytes;
    if (!packer->decompressor) packer->decompressor = ZSTD_createDCtx();
    if (!packer->decompressor) rr_out_of_memory(); /* which must not be taken for damage */
    if (column.size <= RR_MAX_COLUMN) {
        uint8_t *to = rr_buffer_reserve(room, column.size);
        if (ZSTD_decompressDCtx(packer->decompressor, to, column.size, bytes.data, bytes.size) == column.size)
            return (rr_bytes){to, column.size};
    }
    stored->failed = true;
    return (rr_bytes){0};
}

void rr_packer_free(rr_packer *packer) {
    ZSTD_freeCCtx(packer->compressor);
    ZSTD_freeDCtx(packer->decompressor);
    *packer = (rr_packer){0};
}
