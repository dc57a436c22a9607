/* A gzip stream, which pprof's format asks for. */
#ifndef RR_EXPORT_GZIP_H
#define RR_EXPORT_GZIP_H

#include "base/buffer.h"

typedef struct rr_gzip rr_gzip;

rr_gzip *rr_gzip_new(void);

/* The next part of the stream, valid until the next call. `plain` is under 4 GiB. */
rr_bytes rr_gzip_pack(rr_gzip *gzip, rr_bytes plain, bool last);

void rr_gzip_free(rr_gzip *gzip);

#endif
