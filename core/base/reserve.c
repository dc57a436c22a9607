#include "base/reserve.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "base/compiler.h"

/* Enough for the most that one event needs, which is to name every frame of a deep stack. The large blocks
 * are address space alone until they are used. */
static const struct {
    size_t size, count;
} classes[] = {{256, 448}, {4 << 10, 48}, {64 << 10, 14}, {1 << 20, 2}};

static _Atomic(void *) blocks[448 + 48 + 14 + 2];

bool rr_reserve_fill(void) {
    _Atomic(void *) *place = blocks;
    for (size_t at = 0; at < RR_COUNT(classes); at++) {
        for (size_t left = classes[at].count; left; left--, place++) {
            if (*place) continue;
            void *block = malloc(classes[at].size);
            if (!block) return false;
            free(atomic_exchange(place, block));
        }
    }
    return true;
}

void *rr_reserve_take(size_t size) {
    _Atomic(void *) *place = blocks;
    for (size_t at = 0; at < RR_COUNT(classes); at++) {
        for (size_t left = classes[at].count; left; left--, place++) {
            void *block = size <= classes[at].size ? atomic_exchange(place, NULL) : NULL;
            if (block) return block;
        }
    }
    return NULL;
}
