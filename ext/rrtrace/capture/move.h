/* A collector can be given a region only by its descriptor, which a daemon may have closed. */
#ifndef RR_CAPTURE_MOVE_H
#define RR_CAPTURE_MOVE_H

#include "platform/shared_memory.h"
#include "wire/region.h"

/* Puts new shared memory with the same contents at the same address, and gives `memory` its descriptor. What
 * is written meanwhile is lost. */
bool rr_move_region(const rr_region *region, rr_shared *memory, rr_error *error);

#endif
