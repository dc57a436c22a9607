#include "export/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/memory.h"

struct rr_gzip {
    z_stream stream;
    rr_buffer packed;
};

static void *allocate(void *unused, unsigned count, unsigned size) {
    (void)unused;
    return rr_alloc((size_t)count * size);
}

rr_gzip *rr_gzip_new(void) {
    enum { LEVEL = 3, WITH_GZIP_WRAPPER = MAX_WBITS + 16, MEMORY_LEVEL = 8 };
    rr_gzip *gzip = rr_alloc(sizeof *gzip);
    /* Want of memory is all that could fail, and rr_alloc does not return from that. */
    gzip->stream.zalloc = allocate;
    deflateInit2(&gzip->stream, LEVEL, Z_DEFLATED, WITH_GZIP_WRAPPER, MEMORY_LEVEL, Z_DEFAULT_STRATEGY);
    return gzip;
}

rr_bytes rr_gzip_pack(rr_gzip *gzip, rr_bytes plain, bool last) {
    enum { ROOM = 1 << 16 };
    z_stream *stream = &gzip->stream;
    gzip->packed.size = 0;
    stream->next_in = plain.data;
    stream->avail_in = (unsigned)plain.size;
    do {
        stream->next_out = rr_buffer_reserve(&gzip->packed, ROOM);
        stream->avail_out = ROOM;
        deflate(stream, last ? Z_FINISH : Z_NO_FLUSH);
        gzip->packed.size += ROOM - stream->avail_out;
    } while (stream->avail_out == 0);
    return rr_buffer_bytes(&gzip->packed);
}

void rr_gzip_free(rr_gzip *gzip) {
    deflateEnd(&gzip->stream);
    rr_buffer_free(&gzip->packed);
    free(gzip);
}
