/* Walks one chunk, or its summary, into a tile. Each thread needs a builder of its own. */
#ifndef RR_TIMELINE_BUILDER_H
#define RR_TIMELINE_BUILDER_H

#include "timeline/tile.h"
#include "trace/read/walker.h"

typedef struct rr_builder rr_builder;

typedef struct {
    rr_chunk chunk;
    uint64_t number; /* the chunk's, counting forgotten ones */
    unsigned fold;   /* RR_FOLD_* */
    bool coarse;     /* a few hundred bars are enough, so its summary will do */
} rr_tile_source;

rr_builder *rr_builder_new(const rr_trace *trace);

/* A chunk that cannot be read gives a tile with what was found of it, and sets `problem`. */
rr_tile *rr_builder_build(rr_builder *builder, const rr_tile_source *source, rr_error *problem);

/* Scratch space for merging. */
rr_tile_draft *rr_builder_draft(rr_builder *builder);

void rr_builder_free(rr_builder *builder);

#endif
