#include "trace/flight/pool.h"

#include <string.h>
#include <sys/mman.h>

#include "base/compiler.h"

enum { SMALLEST = 64, SLAB = 256 << 10 };

typedef struct rr_pool_mapping {
    struct rr_pool_mapping *next;
    size_t size;
} mapping;

static unsigned bits_for(size_t size) {
    return 64 - (unsigned)__builtin_clzll(RR_MAX(size, SMALLEST) - 1);
}

static uint8_t *map(rr_pool *pool, size_t size) {
    size += SMALLEST;
    if (pool->mapped + size > (size_t)1 << RR_POOL_MOST_BITS) return NULL;
    mapping *added = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (added == MAP_FAILED) return NULL;
    *added = (mapping){pool->mappings, size};
    pool->mappings = added;
    pool->mapped += size;
    return (uint8_t *)added + SMALLEST;
}

void *rr_pool_take(rr_pool *pool, size_t size) {
    unsigned bits = bits_for(size);
    if (bits > RR_POOL_MOST_BITS) return NULL;
    void **again = pool->given_back[bits];
    if (again) {
        pool->given_back[bits] = *again;
        return again;
    }
    size = (size_t)1 << bits;
    if (size > SLAB / 4) return map(pool, size);
    if (!pool->unused || size > (size_t)(pool->unused_end - pool->unused)) {
        uint8_t *slab = map(pool, SLAB);
        if (!slab) return NULL;
        pool->unused = slab;
        pool->unused_end = slab + SLAB;
    }
    pool->unused += size;
    return pool->unused - size;
}

void rr_pool_give_back(rr_pool *pool, void *block, size_t size) {
    if (!block) return;
    *(void **)block = pool->given_back[bits_for(size)];
    pool->given_back[bits_for(size)] = block;
}

void *rr_pool_grow(rr_pool *pool, void *block, size_t *capacity, size_t needed) {
    void *moved = rr_pool_take(pool, needed);
    if (!moved) return NULL;
    if (block) memcpy(moved, block, *capacity);
    rr_pool_give_back(pool, block, *capacity);
    *capacity = (size_t)1 << bits_for(needed);
    return moved;
}

void rr_pool_free(rr_pool pool) {
    for (mapping *at = pool.mappings, *next; at; at = next) {
        next = at->next;
        munmap(at, at->size);
    }
}
