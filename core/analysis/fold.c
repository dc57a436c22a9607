/* A span's `user` is the time of the nearest own calls inside it. */
#include "analysis/fold.h"

#include "analysis/own_code.h"

typedef struct {
    rr_stats *stats;
    bool *own;
} fold_walk;

static void on_leave(void *context, rr_span *span) {
    fold_walk *walk = context;
    uint64_t own_ns = span->user;
    if (walk->own[span->name]) {
        own_ns = (uint64_t)(span->end - span->start - span->away_ns);
        rr_stats_add(&walk->stats->names.items[span->name].self_ns, (int64_t)(own_ns - span->user));
    }
    if (span->depth) span[-1].user += own_ns;
}

bool *rr_fold_gems(rr_stats *stats, rr_reading *reading, const char *glob) {
    const rr_trace *trace = reading->trace;
    fold_walk walk = {stats, rr_alloc(trace->names.count)};
    rr_own_code *own = rr_own_code_new(trace, glob);
    for (uint32_t at = 0; at < trace->names.count; at++) {
        walk.own[at] = rr_kind_is_call(trace->names.items[at].kind) && rr_own_code_has_name(own, at);
        if (walk.own[at]) stats->names.items[at].self_ns = 0;
    }
    rr_own_code_free(own);
    rr_reading_walk(reading, &(rr_visitor){.leave = on_leave}, &walk);
    return walk.own;
}
