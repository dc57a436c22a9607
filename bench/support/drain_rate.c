/* drain_rate TRACE RECORDS OUTPUT: times the drain alone, on the calls of a real trace with their real names
 * and spacing. It fills the call ring, times one step, and goes on until RECORDS have been written to OUTPUT.
 */
#include <fcntl.h>
#include <stdio.h>

#include "trace/ingest/drain.h"
#include "trace/read/open.h"
#include "trace/read/reading.h"
#include "trace/read/walker.h"

enum { RING = 64 * RR_CALL_BLOCK };

typedef struct {
    const rr_trace *trace;
    rr_region region;
    rr_drain *drain;
    uint64_t head;
    int64_t offset, spent_ns;
    uint32_t track;
} feeder;

/* The records come from another clock and another time, so the drain is told what time it is. */
static void drain_ring(feeder *feeder, int64_t now) {
    int64_t began = rr_clock_monotonic_ns();
    rr_drain_set_clock(feeder->drain, (rr_clock_anchor){(uint64_t)now, now});
    rr_drain_calls(feeder->drain, feeder->head);
    feeder->spent_ns += rr_clock_monotonic_ns() - began;
}

static void store(feeder *feeder, rr_record record, int64_t now) {
    feeder->region.calls[feeder->head++ % RING] = record;
    if (feeder->head % RING == 0) drain_ring(feeder, now);
}

static void feed(feeder *feeder, rr_record_type type, const rr_span *span, int64_t time) {
    if (!rr_kind_is_call(feeder->trace->names.items[span->name].kind)) return;
    time += feeder->offset;
    if (span->track != feeder->track || feeder->head % RR_CALL_BLOCK == 0) {
        uint32_t thread = rr_trace_thread_of(feeder->trace, span->track)->number;
        store(feeder, (rr_record){thread, rr_record_word(RR_RECORD_CONTEXT, 0, span->track + 1)}, time);
        feeder->track = span->track;
    }
    uint32_t level = (span->depth + 1) * RR_LEVEL_FRAME;
    store(feeder, (rr_record){(uint64_t)time, rr_record_word(type, level, span->name)}, time);
}

static void feed_call(void *feeder, rr_span *span) {
    feed(feeder, RR_RECORD_CALL, span, span->start);
}

static void feed_return(void *feeder, rr_span *span) {
    feed(feeder, RR_RECORD_RETURN, span, span->end);
}

static void log_names(const feeder *feeder) {
    rr_buffer fields = {0};
    for (uint32_t id = 0; id < feeder->trace->names.count; id++) {
        const rr_name *name = &feeder->trace->names.items[id];
        fields.size = 0;
        rr_buffer_varint(&fields, name->kind);
        rr_buffer_varint(&fields, name->line);
        rr_buffer_sized(&fields, rr_bytes_of(name->text));
        rr_buffer_sized(&fields, rr_bytes_of(name->path));
        rr_region_log(&feeder->region, RR_LOG_NAME, id, rr_buffer_bytes(&fields));
    }
    rr_buffer_free(&fields);
}

int main(int count, char **arguments) {
    rr_error error = {"usage: drain_rate TRACE RECORDS OUTPUT"};
    rr_trace *trace = count == 4 ? rr_trace_open(arguments[1], &error) : NULL;
    if (!trace) {
        rr_say("%s", error.message);
        return 2;
    }
    rr_region_sizes sizes = {RING, RR_MIN_SIDE_RECORDS, 64 << 20};
    void *memory = rr_alloc(rr_region_size(sizes) + 4096);
    void *aligned = (uint8_t *)memory + (0 - (uintptr_t)memory) % 4096;
    feeder feeder = {.trace = trace, .region = rr_region_init(aligned, sizes, RR_CLOCK_MONOTONIC)};
    feeder.region.header->origin = (rr_clock_anchor){0, 0};
    rr_writer *writer = rr_writer_new(open(arguments[3], O_WRONLY | O_CREAT | O_TRUNC, 0600), 0);
    feeder.drain = rr_drain_new(&feeder.region, writer, 0);
    log_names(&feeder);
    rr_drain_log(feeder.drain);

    uint64_t wanted = strtoull(arguments[2], NULL, 10);
    do {
        rr_reading reading = rr_reading_begin(trace);
        rr_reading_walk(&reading, &(rr_visitor){.enter = feed_call, .leave = feed_return}, &feeder);
        rr_reading_end(&reading);
        feeder.offset += trace->duration;
    } while (feeder.head && feeder.head < wanted);
    drain_ring(&feeder, feeder.offset);
    rr_drain_end(feeder.drain);

    printf("%.0f\n", (double)feeder.head * 1e9 / (double)feeder.spent_ns);
    rr_trace_close(trace);
    free(memory);
    return rr_writer_close(writer) != 0;
}
