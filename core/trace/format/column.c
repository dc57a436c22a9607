#include "trace/format/column.h"

#include <dlfcn.h>
#include <pthread.h>

enum { LEVEL = 1, SET_LEVEL = 100, SET_HASH_BITS = 102, SET_SHORTEST_MATCH = 105 };

/* Part of zstd's stable interface since 1.0, but for `set` and `compress_as_set`, which came with 1.4. */
static struct {
    void *(*new_compressor)(void);
    void *(*new_decompressor)(void);
    size_t (*free_compressor)(void *);
    size_t (*free_decompressor)(void *);
    size_t (*compress)(void *, void *, size_t, const void *, size_t, int);
    size_t (*decompress)(void *, void *, size_t, const void *, size_t);
    size_t (*set)(void *, int, int);
    size_t (*compress_as_set)(void *, void *, size_t, const void *, size_t);
    bool loaded, tunable;
} zstd;

static bool find(void *library, const char *symbol, void *function) {
    void *address = dlsym(library, symbol);
    memcpy(function, &address, sizeof address);
    return address != NULL;
}

static void load(void) {
    static const char *const files[] = {"libzstd.so.1", "libzstd.1.dylib",
                                        "/opt/homebrew/lib/libzstd.1.dylib",
                                        "/usr/local/lib/libzstd.1.dylib"};
    void *library = NULL;
    for (size_t at = 0; at < RR_COUNT(files) && !library; at++)
        library = dlopen(files[at], RTLD_NOW | RTLD_LOCAL);
    zstd.loaded = library && find(library, "ZSTD_createCCtx", &zstd.new_compressor) &&
                  find(library, "ZSTD_createDCtx", &zstd.new_decompressor) &&
                  find(library, "ZSTD_freeCCtx", &zstd.free_compressor) &&
                  find(library, "ZSTD_freeDCtx", &zstd.free_decompressor) &&
                  find(library, "ZSTD_compressCCtx", &zstd.compress) &&
                  find(library, "ZSTD_decompressDCtx", &zstd.decompress);
    zstd.tunable = zstd.loaded && find(library, "ZSTD_CCtx_setParameter", &zstd.set) &&
                   find(library, "ZSTD_compress2", &zstd.compress_as_set);
}

bool rr_zstd_available(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return zstd.loaded;
}

/* Noise shrinks by entropy coding alone. Looking for repeats in it would take half of zstd's time. */
static size_t compress(void *compressor, uint8_t *to, rr_bytes plain, bool noisy) {
    if (!noisy || !zstd.tunable)
        return zstd.compress(compressor, to, plain.size, plain.data, plain.size, LEVEL);
    zstd.set(compressor, SET_LEVEL, LEVEL);
    zstd.set(compressor, SET_HASH_BITS, 6);
    zstd.set(compressor, SET_SHORTEST_MATCH, 7);
    return zstd.compress_as_set(compressor, to, plain.size, plain.data, plain.size);
}

rr_column rr_column_pack(rr_packer *packer, rr_bytes plain, bool noisy, rr_buffer *out) {
    enum { WORTH_PACKING = 128 };
    size_t packed = plain.size;
    if (plain.size >= WORTH_PACKING && rr_zstd_available()) {
        if (!packer->compressor) packer->compressor = zstd.new_compressor();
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
    if (stored->failed || !rr_column_packed(column)) return bytes;
    if (!packer->decompressor && rr_zstd_available()) packer->decompressor = zstd.new_decompressor();
    if (packer->decompressor && column.size <= RR_MAX_COLUMN) {
        uint8_t *to = rr_buffer_reserve(room, column.size);
        if (zstd.decompress(packer->decompressor, to, column.size, bytes.data, bytes.size) == column.size)
            return (rr_bytes){to, column.size};
    }
    stored->failed = true;
    return (rr_bytes){0};
}

void rr_packer_free(rr_packer *packer) {
    if (packer->compressor) zstd.free_compressor(packer->compressor);
    if (packer->decompressor) zstd.free_decompressor(packer->decompressor);
    *packer = (rr_packer){0};
}
