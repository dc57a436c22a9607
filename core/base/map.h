/* Hash tables: numbers to numbers, and byte strings to dense ids. A zeroed one is empty. */
#ifndef RR_BASE_MAP_H
#define RR_BASE_MAP_H

#include "base/buffer.h"
#include "base/memory.h"

typedef struct {
    uint64_t key, value;
} rr_map_entry;

/* A value of 0 means "absent". To visit all, loop over `entries` up to `capacity` and skip those. */
typedef struct {
    rr_map_entry *entries;
    size_t count, capacity;
} rr_map;

uint64_t rr_map_get(const rr_map *map, uint64_t key);
/* Setting 0 removes the key. */
void rr_map_set(rr_map *map, uint64_t key, uint64_t value);
void rr_map_free(rr_map *map);

/* Gives each distinct byte string an id, counting from 0, and keeps a copy of it. */
typedef struct {
    rr_buffer bytes;
    RR_ARRAY(size_t) ends;
    rr_map by_hash;
} rr_interner;

/* A new string gets the id that `ends.count` held before the call. */
uint32_t rr_intern(rr_interner *interner, rr_bytes bytes);
bool rr_interner_find(const rr_interner *interner, rr_bytes bytes, uint32_t *id);
/* Valid until the next rr_intern. */
rr_bytes rr_interned(const rr_interner *interner, uint32_t id);
void rr_interner_free(rr_interner *interner);

#endif
