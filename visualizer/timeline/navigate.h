/* Looks up single spans in the tiles: who is next to whom, and who held the GVL. These
 * wait for the few chunks that they need. */
#ifndef RR_TIMELINE_NAVIGATE_H
#define RR_TIMELINE_NAVIGATE_H

#include "timeline/timeline.h"

/* A bar, and where it is drawn. */
typedef struct {
    rr_bar bar;
    uint32_t process, track, row; /* the track is that of a tile's part */
} rr_place;

typedef enum { RR_TO_PARENT, RR_TO_LONGEST_CHILD, RR_TO_PREVIOUS, RR_TO_NEXT } rr_move;

/* False, leaving `place` as it is, if there is nothing that way. */
bool rr_navigate(rr_timeline *timeline, rr_place *place, rr_move move);

/* Finds the span or event of a name that begins at `start`, or else the outermost that is open then. False
 * if it is folded away. */
bool rr_locate(rr_timeline *timeline, uint32_t track, int64_t start, uint32_t name, rr_place *place);

typedef struct {
    uint32_t thread;
    int64_t ns;      /* how long it ran during the wait */
    bool has_method; /* the innermost Ruby method at the middle of its longest run */
    uint32_t method;
} rr_holder;

enum { RR_MOST_HOLDERS = 3 };

/* The threads that ran longest during a span of a track of states, longest first. Returns how many. */
size_t rr_find_holders(rr_timeline *timeline, const rr_place *wait, rr_holder holders[RR_MOST_HOLDERS]);

#endif
