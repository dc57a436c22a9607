/* Chooses the tiles for a view, and builds or requests those that are missing. */
#ifndef RR_TIMELINE_COVER_H
#define RR_TIMELINE_COVER_H

#include "timeline/state.h"

/* Sets `tiles` to a run over all of a process's time that is as sharp as the query within its times. Without
 * `wait`, coarser tiles stand in for those that are not built yet. */
void rr_timeline_cover(rr_timeline *timeline, uint32_t process, const rr_query *query, bool wait,
                       rr_tiles *tiles);

/* The same from the tiles that are there, and asks for no more. */
void rr_timeline_cover_built(rr_timeline *timeline, uint32_t process, const rr_query *query, rr_tiles *tiles);

#endif
