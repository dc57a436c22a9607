#include "analysis/changes.h"

#include "analysis/describe.h"
#include "analysis/origin.h"
#include "analysis/stats.h"

typedef struct {
    const rr_trace *trace;
    uint32_t *methods; /* by name */
    rr_stats stats;    /* by method */
    rr_caveats *caveats;
} changes_walk;

static void match_names(rr_changes *changes, changes_walk *walk, const char *glob) {
    const rr_trace *trace = walk->trace;
    rr_buffer key = {0};
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        walk->methods[at] = RR_STATS_SKIP;
        if (!rr_kind_is_call(name->kind)) continue;
        if (glob && !rr_origin_matches(glob, name->path, rr_describe_directory(trace))) continue;
        key.size = 0;
        rr_describe_steady_name(&key, name->text);
        uint32_t id = walk->methods[at] = rr_intern(&changes->keys, rr_buffer_bytes(&key));
        rr_change *method = RR_AT(changes->methods, id);
        const char *text =
            method->name.text ? method->name.text : rr_copy(rr_buffer_terminated(&key), key.size);
        method->name = (rr_name){name->kind, name->line, text, name->path};
        method->trace = trace;
    }
    rr_buffer_free(&key);
}

static void on_enter(void *context, rr_span *span) {
    changes_walk *walk = context;
    rr_stats_enter_as(&walk->stats, span, walk->methods[span->name]);
}

static void on_leave(void *context, rr_span *span) {
    changes_walk *walk = context;
    rr_stats_leave_as(&walk->stats, span, walk->methods[span->name]);
    if (span->flags) rr_caveats_span(walk->caveats, walk->trace, span);
}

static void on_instant(void *context, rr_span *span) {
    changes_walk *walk = context;
    rr_caveats_instant(walk->caveats, walk->trace, span);
}

void rr_changes_add(rr_changes *changes, int side, rr_reading *reading, const char *glob) {
    const rr_trace *trace = reading->trace;
    changes_walk walk = {trace, rr_alloc(trace->names.count * sizeof *walk.methods),
                         .caveats = &changes->caveats[side]};
    match_names(changes, &walk, glob);
    rr_reading_walk(reading, &(rr_visitor){.enter = on_enter, .leave = on_leave, .instant = on_instant},
                    &walk);
    for (size_t at = 0; at < walk.stats.names.count; at++) {
        const rr_name_stats *stats = &walk.stats.names.items[at];
        changes->methods.items[at].sides[side] =
            (rr_totals){stats->durations.count, stats->total_ns, stats->self_ns};
        changes->sums[side].calls += stats->durations.count;
        rr_stats_add(&changes->sums[side].self_ns, stats->self_ns);
    }
    rr_stats_free(&walk.stats);
    free(walk.methods);
}

void rr_changes_free(rr_changes *changes) {
    for (size_t at = 0; at < changes->methods.count; at++) free((void *)changes->methods.items[at].name.text);
    free(changes->methods.items);
    rr_caveats_free(&changes->caveats[RR_OLD]);
    rr_caveats_free(&changes->caveats[RR_NEW]);
    rr_interner_free(&changes->keys);
}
