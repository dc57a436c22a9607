#include "analysis/stats.h"

/* To count recursion once, each track needs to know how many calls of a name it has open. Nearly always only
 * one track has any, and the name's own fields serve; the other tracks go through the map. */
static RR_NOINLINE uint64_t count_elsewhere(rr_stats *stats, rr_name_stats *name, const rr_span *span,
                                            int change) {
    uint64_t key = (uint64_t)span->track << 32 | span->name;
    uint64_t open = rr_map_get(&stats->open, key) + (uint64_t)change;
    rr_map_set(&stats->open, key, open);
    name->open_elsewhere += (uint32_t)change;
    return open;
}

void rr_stats_enter(rr_stats *stats, const rr_span *span) {
    rr_name_stats *name = RR_AT(stats->names, span->name);
    if (!(name->open_count | name->open_elsewhere)) name->open_track = span->track;
    if (RR_LIKELY(name->open_track == span->track))
        name->open_count++;
    else
        count_elsewhere(stats, name, span, 1);
}

void rr_stats_leave(rr_stats *stats, const rr_span *span) {
    rr_name_stats *name = &stats->names.items[span->name];
    uint64_t outer = RR_LIKELY(name->open_track == span->track) ? --name->open_count
                                                                : count_elsewhere(stats, name, span, -1);
    int64_t duration = span->end - span->start;
    rr_stats_add(&name->total_ns, outer ? 0 : duration);
    rr_stats_add(&name->self_ns, rr_span_self_ns(span));
    if (RR_UNLIKELY(duration >= name->durations.max)) {
        name->slowest_start = span->start;
        name->slowest_track = span->track;
    }
    rr_histogram_add(&name->durations, duration);
}

void rr_stats_enter_as(rr_stats *stats, const rr_span *span, uint32_t id) {
    if (id != RR_STATS_SKIP) rr_stats_enter(stats, &(rr_span){.name = id, .track = span->track});
}

void rr_stats_leave_as(rr_stats *stats, const rr_span *span, uint32_t id) {
    rr_span renamed = *span;
    renamed.name = id;
    if (id != RR_STATS_SKIP) rr_stats_leave(stats, &renamed);
}

void rr_stats_free(rr_stats *stats) {
    for (size_t at = 0; at < stats->names.count; at++) rr_histogram_free(&stats->names.items[at].durations);
    free(stats->names.items);
    rr_map_free(&stats->open);
    *stats = (rr_stats){0};
}
