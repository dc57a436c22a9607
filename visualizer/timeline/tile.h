/* A tile holds the spans of a period of one process's time, as rows of bars, ready to draw.
 *
 * Far views need few of them. Lay a grid of 2^grain ns over time: a bar is kept at that grain if it crosses a
 * grid line, or if it is part of the first stack that its track reached after lying quiet for a cell. So what
 * is kept is always real spans with their real times, a kept span's callers are kept, nothing as long as a
 * cell is missing, and no lone burst vanishes. A bar's rank is the coarsest grain that keeps it. */
#ifndef RR_TIMELINE_TILE_H
#define RR_TIMELINE_TILE_H

#include "trace/read/trace.h"
#include "wire/limits.h"

/* Beside the RR_SPAN_ flags. RR_SPAN_CARRIED says that the bar began before the tile. */
enum {
    RR_BAR_GOES_ON = 16, /* still open where the tile ends */
    RR_BAR_FIRST = 32,   /* its rank depends on the quiet before the tile, which is not known yet */
    RR_BAR_EDGE = RR_SPAN_CARRIED | RR_BAR_GOES_ON | RR_BAR_FIRST, /* these are kept at every grain */
};

typedef struct {
    int64_t start, end;
    union {
        uint32_t name;
        float value; /* in a counter's part */
    };
    uint8_t flags;
    uint8_t outer_frames; /* of a sampled frame: how many lie between it and its exact span, at most 255 */
    uint8_t rank;
    uint8_t grain; /* of the picture that it was read from */
} rr_bar;

typedef RR_ARRAY(rr_bar) rr_bars;

/* The rows between PAUSES and CALLS are the strips of wire/kind.h, and hold events, of which the first in
 * each cell is kept. GC and gaps concern every lane, so they are under RR_WHOLE_PROCESS. A span at depth d is
 * in row RR_ROW_CALLS + d. */
enum {
    RR_ROW_PAUSES,
    RR_ROW_MARKS = RR_STRIP_MARKS,
    RR_ROW_RAISES = RR_STRIP_RAISES,
    RR_ROW_GC = RR_STRIP_GC,
    RR_ROW_GAPS = RR_STRIP_GAPS,
    RR_ROW_CALLS = RR_STRIPS,
};
#define RR_WHOLE_PROCESS UINT32_MAX

/* A tile's other parts are numbered after the tracks. A track's sampled frames (timeline/sample_bars.h) are
 * under RR_SAMPLES_OF plus the track, in the same rows as its spans. A counter's values
 * are under RR_COUNTER_NAMED plus its name. */
enum { RR_SAMPLES_OF = RR_MAX_TRACKS, RR_COUNTER_NAMED = 2 * RR_MAX_TRACKS };

static inline bool rr_is_sampled(uint32_t part) {
    return part >= RR_SAMPLES_OF && part < RR_COUNTER_NAMED;
}

static inline bool rr_is_counter(uint32_t part) {
    return part >= RR_COUNTER_NAMED && part < RR_COUNTER_NAMED + RR_MAX_TRACKS;
}

/* The track that sampled frames lie on. Any other part stays as it is. */
static inline uint32_t rr_track_under(uint32_t part) {
    return rr_is_sampled(part) ? part - RR_SAMPLES_OF : part;
}

static inline bool rr_row_crosses_lanes(uint32_t row) {
    return row == RR_ROW_GC || row == RR_ROW_GAPS;
}

static inline bool rr_row_holds_events(uint32_t row) {
    return row > RR_ROW_PAUSES && row < RR_ROW_CALLS;
}

/* One track's share of a tile. */
typedef struct {
    uint32_t track;
    uint32_t first_row, rows; /* in the tile's row_starts */
    bool has_open_spans;      /* where the tile ends */
    int64_t first_time, last_time;
    uint64_t last_chunk; /* the last with events of this track, counting forgotten ones */
} rr_part;

/* One allocation: release it with free(). */
typedef struct {
    int64_t begin, end;
    int grain; /* 0 if every span is here */
    size_t bytes;
    uint64_t used_in; /* the owner's */
    size_t part_count;
    rr_part *parts; /* by track */
    rr_bar *bars;
    uint32_t *row_starts;
    uint8_t *ranks; /* the bars' again, to scan quickly; 127 for an edge */
} rr_tile;

/* A tile in the making. A zeroed one is empty. */
typedef struct {
    RR_ARRAY(rr_part) parts;
    RR_ARRAY(uint32_t) row_starts;
    rr_bars bars;
} rr_tile_draft;

typedef RR_ARRAY(const rr_tile *) rr_tiles;

typedef struct {
    const rr_tile *tile;
    const rr_part *part;
} rr_piece;

/* One track through a run of tiles. */
typedef RR_ARRAY(rr_piece) rr_pieces;

typedef struct {
    int64_t from, to;
    int grain;
    int64_t end; /* for bars that are still open after the last piece */
} rr_query;

/* The coarsest grain whose cells are no longer than `ns`. */
static inline int rr_grain_of(int64_t ns) {
    return 63 - __builtin_clzll((uint64_t)(ns > 0 ? ns : 0) | 1);
}

/* The coarsest grain with a grid line between two times. */
static inline int rr_grain_between(int64_t start, int64_t end) {
    return rr_grain_of(start ^ end);
}

/* A counter's values are bars with no length, in this one row. */
enum { RR_ROW_VALUES = 0 };

/* Ranks a counter's values so that each cell keeps its lowest, its highest and its last. */
void rr_rank_values(rr_bar *values, size_t count);

/* Packs and empties the draft, at the finest grain from `grain` up that leaves at most `most` bars beside
 * the edges. */
rr_tile *rr_tile_pack(rr_tile_draft *draft, int64_t begin, int64_t end, int grain, size_t most);

/* One tile for a run of neighbours. */
rr_tile *rr_tile_merge(rr_tile_draft *scratch, const rr_tile *const *tiles, size_t count, size_t most);

void rr_tile_draft_free(rr_tile_draft *draft);

void rr_tiles_pieces(const rr_tiles *tiles, uint32_t track, rr_pieces *pieces);

/* Appends a row's bars that touch the query's times, in order, each joined from its pieces. */
void rr_row_read(const rr_piece *pieces, size_t count, uint32_t row, const rr_query *query, rr_bars *bars);

/* Appends a counter's values in the query's times, after the one that held at their start. */
void rr_values_read(const rr_pieces *pieces, const rr_query *query, rr_bars *values);

/* One more than the last row that has a bar in the query's times, or `least` if that is more. */
uint32_t rr_rows_in_view(const rr_pieces *pieces, const rr_query *query, uint32_t least, rr_bars *scratch);

#endif
