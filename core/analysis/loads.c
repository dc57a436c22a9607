/* A span's `user` field is the time of the loads inside it. */
#include "analysis/loads.h"

typedef struct {
    const rr_trace *trace;
    rr_stats *stats;
    const uint32_t *rows;
    int64_t all_ns;
} load_walk;

static bool is_load(const rr_trace *trace, size_t name) {
    return trace->names.items[name].kind == RR_KIND_LOAD;
}

static void on_enter(void *context, rr_span *span) {
    const load_walk *walk = context;
    if (is_load(walk->trace, span->name)) rr_stats_enter_as(walk->stats, span, walk->rows[span->name]);
}

static void on_leave(void *context, rr_span *span) {
    load_walk *walk = context;
    if (is_load(walk->trace, span->name)) {
        rr_span load = *span;
        load.callee_ns = (int64_t)span->user;
        rr_stats_leave_as(walk->stats, &load, walk->rows[span->name]);
        rr_stats_add(&walk->all_ns, rr_span_self_ns(&load));
        span->user = (uint64_t)(span->end - span->start - span->away_ns);
    }
    if (span->depth) span[-1].user += span->user;
}

int64_t rr_loads_collect(rr_stats *stats, rr_reading *reading, const uint32_t *rows) {
    load_walk walk = {reading->trace, stats, rows, 0};
    size_t first = 0;
    while (first < walk.trace->names.count && !is_load(walk.trace, first)) first++;
    if (first < walk.trace->names.count)
        rr_reading_walk(reading, &(rr_visitor){.enter = on_enter, .leave = on_leave}, &walk);
    return walk.all_ns;
}
