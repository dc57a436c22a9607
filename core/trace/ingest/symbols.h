/* Turns one process's name ids into the file's. A name goes into the file when it is first used, so that a
 * short save holds few, and busy ones get short ids. Private to the replay. */
#ifndef RR_TRACE_INGEST_SYMBOLS_H
#define RR_TRACE_INGEST_SYMBOLS_H

#include "base/map.h"
#include "trace/write/writer.h"
#include "wire/region.h"

typedef struct {
    uint32_t offset, size;
} rr_definition;

typedef struct {
    uint32_t stack, depth;
} rr_stack_so_far;

typedef struct {
    rr_writer *writer;
    RR_ARRAY(uint32_t) known;        /* by the process's id: the file's id plus one, or 0 until first use */
    RR_ARRAY(rr_definition) defined; /* by the process's id: where its fields are */
    rr_buffer fields;
    rr_bytes lasting; /* if set, all definitions lie in it, and are not copied to `fields` */
    uint8_t *room;
    rr_buffer last_frames;
    RR_ARRAY(rr_stack_so_far) last_stacks; /* by where a frame ends in those */
} rr_symbols;

void rr_symbols_define(rr_symbols *symbols, uint32_t id, rr_bytes fields);

uint32_t rr_symbols_add(rr_symbols *symbols, uint32_t id);

/* False if the name is not in the file yet. */
RR_INLINE bool rr_symbols_find(const rr_symbols *symbols, uint32_t id, uint32_t *name) {
    if (RR_UNLIKELY(id >= symbols->known.count)) return false;
    *name = symbols->known.items[id] - 1;
    return *name != UINT32_MAX;
}

RR_INLINE uint32_t rr_symbols_name(rr_symbols *symbols, uint32_t id) {
    uint32_t name;
    return RR_LIKELY(rr_symbols_find(symbols, id, &name)) ? name : rr_symbols_add(symbols, id);
}

/* The file's name for a message, which may be given by its first detail. Rewrites `*details` with the
 * file's ids and without that text or malformed entries, valid until the next call. */
uint32_t rr_symbols_translate(rr_symbols *symbols, uint32_t id, rr_bytes *details);

void rr_symbols_free(rr_symbols *symbols);

#endif
