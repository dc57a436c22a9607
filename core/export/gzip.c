#include "export/gzip.h"

#include <dlfcn.h>

#include "base/crc32.h"
#include "base/memory.h"

/* The layout of z_stream in every zlib 1.x. The library checks its size. */
typedef struct {
    const uint8_t *input;
    unsigned input_size;
    unsigned long input_total;
    uint8_t *output;
    unsigned output_size;
    unsigned long output_total;
    void *pointers[5];
    int data_type;
    unsigned long numbers[2];
} deflater;

enum { LEVEL = 3, DEFLATED = 8, NO_WRAPPER = -15, MEMORY_LEVEL = 8, FINISH = 4 };

struct rr_gzip {
    void *zlib;
    int (*deflate)(deflater *, int); /* NULL without zlib */
    int (*end)(deflater *);
    deflater deflater;
    rr_buffer packed;
    bool begun;
    uint32_t checksum, size;
};

rr_gzip *rr_gzip_new(void) {
    rr_gzip *gzip = rr_alloc(sizeof *gzip);
    gzip->zlib = dlopen("libz.so.1", RTLD_NOW | RTLD_LOCAL);
    if (!gzip->zlib) gzip->zlib = dlopen("libz.1.dylib", RTLD_NOW | RTLD_LOCAL);
    if (!gzip->zlib) return gzip;
    int (*start)(deflater *, int, int, int, int, int, const char *, int) = dlsym(gzip->zlib, "deflateInit2_");
    gzip->end = dlsym(gzip->zlib, "deflateEnd");
    if (start && gzip->end &&
        start(&gzip->deflater, LEVEL, DEFLATED, NO_WRAPPER, MEMORY_LEVEL, 0, "1.2", sizeof(deflater)) == 0)
        gzip->deflate = dlsym(gzip->zlib, "deflate");
    return gzip;
}

static void compress(rr_gzip *gzip, rr_bytes plain, bool last) {
    enum { ROOM = 1 << 16 };
    deflater *deflater = &gzip->deflater;
    deflater->input = plain.data;
    deflater->input_size = (unsigned)plain.size;
    do {
        deflater->output = rr_buffer_reserve(&gzip->packed, ROOM);
        deflater->output_size = ROOM;
        gzip->deflate(deflater, last ? FINISH : 0);
        gzip->packed.size += ROOM - deflater->output_size;
    } while (deflater->output_size == 0);
}

static void store(rr_gzip *gzip, rr_bytes plain, bool last) {
    rr_cursor rest = rr_cursor_over(plain);
    do {
        uint16_t size = (uint16_t)RR_MIN(plain.size, UINT16_MAX);
        plain.size -= size;
        rr_buffer_byte(&gzip->packed, last && !plain.size);
        rr_buffer_append(&gzip->packed, (uint16_t[]){size, (uint16_t)~size}, 2 * sizeof size);
        if (size) rr_buffer_append(&gzip->packed, rr_cursor_take(&rest, size).data, size);
    } while (plain.size);
}

rr_bytes rr_gzip_pack(rr_gzip *gzip, rr_bytes plain, bool last) {
    static const uint8_t header[] = {0x1f, 0x8b, DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    gzip->packed.size = 0;
    if (!gzip->begun) rr_buffer_append(&gzip->packed, header, sizeof header);
    gzip->begun = true;
    gzip->checksum = rr_crc32(gzip->checksum, plain.data, plain.size);
    gzip->size += (uint32_t)plain.size;
    (gzip->deflate ? compress : store)(gzip, plain, last);
    if (last) rr_buffer_append(&gzip->packed, (uint32_t[]){gzip->checksum, gzip->size}, 2 * sizeof(uint32_t));
    return rr_buffer_bytes(&gzip->packed);
}

void rr_gzip_free(rr_gzip *gzip) {
    if (gzip->deflate) gzip->end(&gzip->deflater);
    if (gzip->zlib) dlclose(gzip->zlib);
    rr_buffer_free(&gzip->packed);
    free(gzip);
}
