#include "trace/read/reading.h"

#include "wire/details.h"

typedef struct {
    uint32_t next_sequence;
    int64_t time;
    uint32_t gap_track; /* its first fiber, plus one */
} process_progress;

typedef struct {
    rr_reading *reading;
    const rr_trace *trace;
    const rr_visitor *visitor;
    void *context;
    process_progress *processes;
} walk;

static void find_gap_tracks(const walk *walk) {
    const rr_trace *trace = walk->trace;
    for (uint32_t track = (uint32_t)trace->tracks.count; track--;)
        if (!trace->tracks.items[track].states)
            walk->processes[rr_trace_thread_of(trace, track)->process].gap_track = track + 1;
}

/* The names of gaps, and a track for them, are there once the file has settled. */
static void show_gap(const walk *walk, size_t process, uint32_t name, int64_t time, uint64_t dropped) {
    if (!walk->visitor->instant || !walk->trace->settled) return;
    uint8_t room[32];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_int(&details, "dropped", (int64_t)dropped);
    rr_span gap = {.start = time,
                   .end = time,
                   .name = name,
                   .track = RR_MAX(walk->processes[process].gap_track, 1) - 1,
                   .details = rr_details_bytes(&details)};
    walk->visitor->instant(walk->context, &gap);
}

/* A chunk is counted once, however many walks find it damaged. */
static void count_damage(rr_reading *reading, size_t index, const rr_error *damage) {
    if (rr_map_get(&reading->damaged_chunks, index)) return;
    rr_map_set(&reading->damaged_chunks, index, true);
    uint64_t records = reading->trace->chunks.items[index].meta.records;
    reading->records -= records;
    reading->dropped += records;
    rr_warn(&reading->warnings, "%s", damage->message);
}

/* A chunk whose header was damaged is not in the index, and nobody knows how many records it held. */
static void walk_chunk(const walk *walk, rr_walker *walker, size_t index) {
    const rr_trace *trace = walk->trace;
    const rr_chunk_meta *meta = &trace->chunks.items[index].meta;
    process_progress *process = &walk->processes[meta->process];
    if (meta->sequence != process->next_sequence)
        show_gap(walk, meta->process, trace->damage_name, process->time, 0);
    process->next_sequence = meta->sequence + 1;
    process->time = meta->end;

    rr_error damage;
    if (rr_walker_chunk(walker, index, &damage) == RR_WALK_OK) return;
    count_damage(walk->reading, index, &damage);
    show_gap(walk, meta->process, trace->damage_name, meta->begin, meta->records + meta->dropped);
}

static void show_missing_ends(const walk *walk) {
    const rr_trace *trace = walk->trace;
    for (size_t at = 0; trace->damaged_bytes && at < trace->processes.count; at++)
        if (walk->processes[at].time < trace->processes.items[at].end)
            show_gap(walk, at, trace->damage_name, walk->processes[at].time, 0);
    if (trace->ends_in_gap) show_gap(walk, 0, trace->gap_name, trace->duration, trace->lost);
}

rr_reading rr_reading_begin(const rr_trace *trace) {
    rr_reading reading = {.trace = trace, .records = trace->records, .dropped = trace->dropped};
    for (size_t at = 0; at < trace->warnings.count; at++)
        rr_warn(&reading.warnings, "%s", trace->warnings.items[at]);
    return reading;
}

void rr_reading_end(rr_reading *reading) {
    rr_warnings_free(&reading->warnings);
    rr_map_free(&reading->damaged_chunks);
}

void rr_reading_walk(rr_reading *reading, const rr_visitor *visitor, void *context) {
    const rr_trace *trace = reading->trace;
    walk walk = {reading, trace, visitor, context, rr_alloc(trace->processes.count * sizeof *walk.processes)};
    find_gap_tracks(&walk);
    rr_walker *walker = rr_walker_new(trace, visitor, context);
    rr_walker_clip_at_breaks(walker);
    size_t done = 0;
    for (bool more = true; more && done < trace->chunks.count;) {
        walk_chunk(&walk, walker, done++);
        more = !visitor->progress || visitor->progress(context, done);
        if (reading->after_chunk && !reading->after_chunk(reading->context)) more = false;
    }
    rr_walker_finish(walker);
    rr_walker_free(walker);
    if (done == trace->chunks.count) show_missing_ends(&walk);
    free(walk.processes);
}
