/* Numbers that only need to look random. The state is the caller's, so this is safe in any hook or handler,
 * and leaves the program's own generators as they are. Any value is a valid state. */
#ifndef RR_BASE_RANDOM_H
#define RR_BASE_RANDOM_H

#include <stdint.h>

static inline uint64_t rr_random_below(uint64_t *state, uint64_t limit) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (uint64_t)(((unsigned __int128)*state * limit) >> 64);
}

#endif
