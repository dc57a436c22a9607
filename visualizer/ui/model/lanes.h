/* Which lanes there are, in what order and how tall: processes, their counters and threads, and those
 * threads' fibers. */
#ifndef RR_UI_MODEL_LANES_H
#define RR_UI_MODEL_LANES_H

#include "timeline/navigate.h"
#include "ui/widgets/screen.h"

typedef enum { RR_LANE_PROCESS, RR_LANE_THREAD, RR_LANE_FIBER, RR_LANE_COUNTERS, RR_LANE_TYPES } rr_lane_type;
typedef enum { RR_LANE_AUTO, RR_LANE_CLOSED, RR_LANE_OPEN, RR_LANE_FULL } rr_lane_mode;
#define RR_NO_TRACK (UINT32_MAX - 1)

/* A header, and below it the calls of one track. A thread's lane has those of its first fiber. A lane of
 * counters has a row for each. */
typedef struct {
    rr_lane_type type;
    uint32_t id; /* of its process, thread or track */
    uint32_t process, calls, states;
    uint32_t more_fibers;             /* that its thread has after the first */
    uint32_t first_counter, counters; /* in rr_lanes.counters */
    bool closed;
    int64_t y, height; /* from the top of all lanes; no height inside a closed group */
    uint32_t depth, shown;
    uint32_t in_view; /* the rows that it has something in at present */
    uint32_t wanted;  /* if `fitted`: the same when room was last shared out, which then limits `depth` */
    bool fitted;
} rr_lane;

typedef struct {
    rr_timeline *timeline;
    const rr_screen *screen; /* for its size and scale */
    rr_rect area;
    int room; /* what the lanes share out; a panel covers them rather than moving them */
    RR_ARRAY(rr_lane) all;
    RR_ARRAY(uint32_t) lane_of;  /* by track: 1 + its lane's index */
    RR_ARRAY(uint32_t) counters; /* names, in the order of their rows */
    RR_ARRAY(uint8_t) modes[RR_LANE_TYPES];
    uint64_t shape; /* the timeline's, when they were listed */
    int64_t height, scroll;
    bool thin_rows;
    bool focused;
    uint32_t focus; /* a track */

    rr_tiles tiles; /* scratch */
    rr_pieces pieces;
    rr_bars bars;
} rr_lanes;

static inline int rr_row_height(const rr_lanes *lanes) {
    return rr_px(lanes->screen, lanes->thin_rows ? 5 : 18);
}

static inline int rr_graph_height(const rr_lanes *lanes) {
    return rr_px(lanes->screen, 26);
}

static inline int rr_header_height(const rr_lanes *lanes) {
    return rr_px(lanes->screen, 26);
}

void rr_lanes_arrange(rr_lanes *lanes);
/* Arranges them, and if one is cut short in this view, gives it the rows that others have nothing in. Lanes
 * otherwise keep their heights, so that they do not jump about as the view moves. */
void rr_lanes_fit(rr_lanes *lanes, const rr_query *query, bool may_shrink);
/* These two take an index, and ignore one that has gone. */
void rr_lanes_toggle(rr_lanes *lanes, size_t lane);
void rr_lanes_deepen(rr_lanes *lanes, size_t lane);
void rr_lanes_set_all(rr_lanes *lanes, rr_lane_mode mode);
/* Puts a track's thread first, and closes the others. RR_NO_TRACK undoes that. */
void rr_lanes_focus(rr_lanes *lanes, uint32_t track);
void rr_lanes_reveal(rr_lanes *lanes, const rr_place *place);
/* The first lane that reaches below a height. */
size_t rr_lane_at(const rr_lanes *lanes, int64_t y);
/* Appends its title. */
void rr_describe_lane(rr_buffer *out, const rr_trace *trace, const rr_lane *lane);
void rr_lanes_free(rr_lanes *lanes);

#endif
