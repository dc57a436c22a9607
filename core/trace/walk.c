/* A walk over a whole trace, which also shows the losses that only the file as a whole reveals. */
#include "trace/walker.h"

#include "wire/details.h"

static void show_gap(const rr_trace *trace, const rr_visitor *visitor, void *context, rr_span gap,
                     uint64_t dropped) {
    if (!visitor->instant) return;
    while (gap.track + 1 < trace->tracks.count && trace->tracks.items[gap.track].states) gap.track++;
    uint8_t room[32];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_int(&details, "dropped", (int64_t)dropped);
    gap.end = gap.start;
    gap.details = rr_details_bytes(&details);
    visitor->instant(context, &gap);
}

/* A chunk is counted once, however many walks find it damaged. */
static void count_damage(rr_trace *trace, rr_chunk *chunk, const rr_error *damage) {
    if (chunk->damaged) return;
    chunk->damaged = true;
    trace->records -= chunk->meta.records;
    trace->dropped += chunk->meta.records;
    rr_trace_warn(trace, "%s", damage->message);
}

void rr_trace_walk(rr_trace *trace, const rr_visitor *visitor, void *context) {
    rr_error damage;
    rr_walker *walker = rr_walker_new(trace, visitor, context);
    size_t done = 0;
    for (bool more = true; more && done < trace->chunks.count;) {
        rr_chunk *chunk = &trace->chunks.items[done];
        if (rr_walker_chunk(walker, done, &damage) != RR_WALK_OK) {
            count_damage(trace, chunk, &damage);
            if (trace->settled)
                show_gap(trace, visitor, context,
                         (rr_span){.start = chunk->meta.begin, .name = trace->damage_name},
                         chunk->meta.records + chunk->meta.dropped);
        }
        done++;
        more = !visitor->progress || visitor->progress(context, done);
    }
    rr_walker_finish(walker);
    rr_walker_free(walker);
    if (trace->ends_in_gap && done == trace->chunks.count)
        show_gap(trace, visitor, context, (rr_span){.start = trace->duration, .name = trace->gap_name},
                 trace->lost);
}
