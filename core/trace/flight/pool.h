/* Memory for code that may not call malloc, since it runs in signal handlers and inside the GC. It comes
 * straight from the system, and what is given back is used again. A zeroed pool is empty. */
#ifndef RR_TRACE_FLIGHT_POOL_H
#define RR_TRACE_FLIGHT_POOL_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RR_POOL_MOST_BITS = 28 }; /* a pool holds 256 MiB at most */

typedef struct {
    struct rr_pool_mapping *mappings;
    size_t mapped;
    uint8_t *unused, *unused_end;
    void *given_back[RR_POOL_MOST_BITS + 1]; /* by the power of two of their size */
} rr_pool;

/* NULL if there is no more. It is zeroed unless it has been given back before. */
void *rr_pool_take(rr_pool *pool, size_t size);

/* `block` may be NULL. */
void rr_pool_give_back(rr_pool *pool, void *block, size_t size);

/* Moves a block of `*capacity` bytes, which may be NULL, to one of at least `needed`. NULL if there is no
 * more, and the block then stays as it is. */
void *rr_pool_grow(rr_pool *pool, void *block, size_t *capacity, size_t needed);

/* Frees all blocks. It takes a copy, since the pool may lie in one of them. */
void rr_pool_free(rr_pool pool);

#endif
