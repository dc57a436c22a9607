/* Two small pictures of a unit: a waterfall of its spans, and a flame graph of the user's code. */
#ifndef RR_WHY_OUTLINE_H
#define RR_WHY_OUTLINE_H

#include "trace/read/reading.h"
#include "why/ledger.h"
#include "why/unit.h"

enum { RR_WATERFALL_COLUMNS = 1000 };

/* All the spans that have one label. */
typedef struct {
    uint32_t label;   /* a text of `words` */
    const char *sort; /* "query", "render", "wait", "gc" or "span" */
    uint32_t depth;   /* of the first, among the spans that have rows */
    uint64_t count;
    int64_t start, ns;
    uint8_t covered[RR_WATERFALL_COLUMNS / 8]; /* a bit for each column */
} rr_waterfall_row;

/* A run of frames in gems and in Ruby is one box, named after the first. */
typedef struct {
    uint32_t label, parent;
    uint32_t first_child, next; /* 0 ends the list */
    bool own;
    int64_t ns;
} rr_flame_box;

typedef struct {
    const rr_why_unit *unit;         /* set this, and zero the rest */
    RR_ARRAY(rr_waterfall_row) rows; /* by their starts */
    size_t rows_left_out;            /* the shortest */
    RR_ARRAY(rr_flame_box) boxes;    /* the first is the unit, and a child comes after its parent */
    bool sampled;
    int64_t sampled_until; /* the rest is private */
    rr_map rows_by_label, boxes_by_key;
} rr_unit_outline;

/* Walks the trace once for them all. Start `words` with {.trace = ...}. */
void rr_outlines_collect(rr_unit_outline *outlines, size_t count, rr_reading *reading, const char *own_glob,
                         rr_vocabulary *words);

void rr_unit_outline_free(rr_unit_outline *outline);

#endif
