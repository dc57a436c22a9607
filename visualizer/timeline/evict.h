/* Keeps memory bounded: drops tiles that can be built again, and forgets the start of a long run. */
#ifndef RR_TIMELINE_EVICT_H
#define RR_TIMELINE_EVICT_H

#include "timeline/state.h"

/* Lets go of the trace's first `count` chunks, which must have been taken. They are not read again. */
void rr_timeline_forget(rr_timeline *timeline, size_t count);

/* Drops unused tiles until the budgets hold. */
void rr_tile_tree_trim(rr_timeline *t);

void rr_tile_tree_clear(rr_timeline *t, rr_tile_tree *tree);

#endif
