/* Builds tiles on a thread of its own, so that a frame never waits for a chunk to be unpacked. */
#ifndef RR_TIMELINE_LOADER_H
#define RR_TIMELINE_LOADER_H

#include "timeline/builder.h"
#include "timeline/thread.h"

/* A chunk's tiles. Thinning every span to FINE costs little, and takes an eighth of the memory. */
typedef enum { RR_TILE_COARSE, RR_TILE_FINE, RR_TILE_EXACT, RR_TILE_FORMS } rr_tile_form;

typedef struct {
    rr_tile_source source;
    uint64_t leaf; /* the caller's own */
    int grain;     /* the exact tile is kept only if the fine one is too coarse for this */
} rr_tile_request;

typedef struct {
    rr_tile_request request;
    rr_tile *tiles[RR_TILE_FORMS];
    rr_error problem; /* empty if there was none */
} rr_tile_result;

typedef struct rr_loader rr_loader;

/* Fills a request on the calling thread. */
void rr_tile_request_run(rr_builder *builder, const rr_tile_request *request, rr_tile_result *result);

rr_loader *rr_loader_new(const rr_trace *trace, rr_wake wake);

/* Replaces the requests that have not been started. */
void rr_loader_request(rr_loader *loader, const rr_tile_request *requests, size_t count);

/* The tiles become the caller's. False if nothing is ready. */
bool rr_loader_take(rr_loader *loader, rr_tile_result *result);

/* Keeps the loader off the trace, so that it can be refreshed. */
void rr_loader_hold(rr_loader *loader, bool held);

void rr_loader_free(rr_loader *loader);

#endif
