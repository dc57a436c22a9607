/* Writes the events about objects: see wire/kind.h. `name` is an allocation's, and `stack` the value
 * of an RR_DETAIL_STACK. They need the main Ractor's GVL, and allocate no object once the running fiber has
 * its context. */
#ifndef RR_SOURCES_ALLOCATIONS_EVENTS_H
#define RR_SOURCES_ALLOCATIONS_EVENTS_H

#include "base/map.h"

void rr_emit_allocation(uint32_t name, uint64_t bytes, uint32_t weight, rr_bytes stack);
void rr_emit_growth(uint32_t name, uint64_t bytes, uint32_t weight, rr_bytes stack);

typedef struct {
    uint32_t name, stack;
    uint64_t objects, bytes;
    uint64_t oldest, newest; /* places among the recorded allocations */
} rr_census_site;

typedef struct {
    uint32_t weight;
    uint64_t recorded; /* allocations so far */
    bool after_major_gc;
    RR_ARRAY(rr_census_site) sites;
    rr_map by_key;
} rr_census;

/* One living object. `stack` is an id in the interner that the next function is given. */
void rr_census_add(rr_census *census, uint32_t name, uint32_t stack, uint64_t number, uint64_t bytes);

/* Also frees it. */
void rr_emit_census(rr_census *census, const rr_interner *stacks);

#endif
