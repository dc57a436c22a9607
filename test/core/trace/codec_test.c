/* What a stream is given, a walker hands back. */
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "support/traces.h"
#include "wire/details.h"
#include "wire/limits.h"

enum { MOST_TRACKS = 24 };

typedef struct {
    expected_spans expected[MOST_TRACKS];
    size_t met[MOST_TRACKS];
} comparison;

static void compare_span(void *context, rr_span *span) {
    comparison *comparison = context;
    CHECK(comparison->met[span->track] < comparison->expected[span->track].count);
    const expected_span *expected = &comparison->expected[span->track].items[comparison->met[span->track]++];
    CHECK_EQ(span->name, expected->name);
    CHECK_EQ(span->start, expected->start);
    CHECK_EQ(span->end, expected->end);
    CHECK_EQ(span->away_ns, expected->away_ns);
    CHECK_EQ(span->depth, expected->depth);
    CHECK_EQ(span->flags, expected->flags);
    CHECK_EQ(rr_bytes_hash(span->details), expected->details_hash);
}

/* Returns how many chunks it took. */
static size_t round_trip(trace_shape shape) {
    comparison comparison = {0};
    int fd = scratch_file();
    write_random_trace(fd, shape, comparison.expected);
    rr_trace *trace = open_trace(fd);
    walk_trace(trace, &(rr_visitor){.leave = compare_span, .instant = compare_span}, &comparison);
    for (size_t track = 0; track < MOST_TRACKS; track++) {
        CHECK_EQ(comparison.met[track], comparison.expected[track].count);
        free(comparison.expected[track].items);
    }
    audit(trace);
    CHECK_EQ(trace->records, shape.events);
    CHECK_EQ(warnings_of(trace), 0);
    size_t chunks = trace->chunks.count;
    rr_trace_close(trace);
    return chunks;
}

TEST(random_traces_read_back) {
    for (int round = 0; round < 60; round++) {
        check_note("round %d", round);
        round_trip((trace_shape){1 + random_below(3), 1 + random_below(8), random_magnitude(12),
                                 random_magnitude(9)});
    }
}

TEST(full_chunks_read_back) {
    CHECK_EQ(round_trip((trace_shape){1, 5, 2 * RR_CHUNK_EVENTS + 10, 0}), 3);
}

/* One process with one track, and names that are single letters. */
typedef struct {
    int fd;
    rr_writer *writer;
    rr_stream stream;
    rr_stack stack;
} sketch;

static rr_stream *begin(sketch *sketch) {
    memset(sketch, 0, sizeof *sketch);
    sketch->fd = scratch_file();
    rr_writer *writer = sketch->writer = rr_writer_new(sketch->fd, 0);
    for (char letter = 'a'; letter <= 'e'; letter++)
        rr_writer_name(writer, letter == 'e' ? RR_KIND_SYSCALL : RR_KIND_CALL,
                       (rr_bytes){(uint8_t *)&letter, 1}, (rr_bytes){0}, 0);
    rr_stream_init(&sketch->stream, writer, rr_writer_process(writer, 7, (rr_bytes){0}), 0);
    sketch->stack.track = rr_writer_track(writer, rr_writer_thread(writer, 0, 1), false, 1);
    rr_stream_use(&sketch->stream, &sketch->stack);
    return &sketch->stream;
}

static rr_trace *end(sketch *sketch) {
    rr_stream_end(&sketch->stream, 0);
    rr_stack_free(&sketch->stack);
    CHECK_EQ(rr_writer_close(sketch->writer), 0);
    return open_trace(sketch->fd);
}

/* Each character takes 10 ns: a letter enters, ) leaves, - and + pause and resume, and / ends a chunk. */
static rr_trace *trace_of(const char *script) {
    sketch sketch;
    rr_stream *stream = begin(&sketch);
    for (int64_t at = 0; script[at]; at++) {
        if (script[at] >= 'a') rr_stream_enter(stream, at * 10, (uint32_t)(script[at] - 'a'));
        if (script[at] == ')') rr_stream_leave(stream, at * 10);
        if (script[at] == '-' || script[at] == '+') rr_stream_pause(stream, at * 10, script[at] == '-');
        if (script[at] == '/') rr_stream_flush(stream);
    }
    return end(&sketch);
}

TEST(a_chunk_stands_alone) {
    rr_trace *trace = trace_of("ab/c)/))");
    CHECK_TEXT(outline(trace), "a(b(c))");
    rr_walker *walker = rr_walker_new(trace, &(rr_visitor){0}, NULL);
    rr_error error;
    CHECK_EQ(rr_walker_chunk(walker, 1, &error), RR_WALK_OK);
    size_t depth;
    const rr_span *open = rr_walker_stack(walker, 0, &depth);
    CHECK(depth == 2 && open[1].name == 1 && open[1].start == 10 && open[1].flags == RR_SPAN_CARRIED);
    rr_walker_free(walker);
    rr_trace_close(trace);
}

TEST(a_call_that_spans_a_damaged_chunk_is_not_counted_twice) {
    rr_trace *trace = trace_of("a b) /c) /  b) )");
    trace->chunks.items[1].block.body_checksum++;
    rr_stats stats = {0};
    collect_stats(&stats, trace);
    CHECK_EQ(stats.names.items[0].total_ns, 150 - 40); /* all but the time from the first b's end to c's */
    CHECK_EQ(stats.names.items[1].total_ns, 20);
    CHECK_TEXT(outline(trace), "a(b)! *the file is damaged{\"dropped\":0} a(b)<");
    rr_stats_free(&stats);
    rr_trace_close(trace);
}

TEST(recursion_counts_once_and_time_away_is_nobodys_own) {
    rr_trace *trace = trace_of("aba-  +e))))");
    rr_stats stats = {0};
    collect_stats(&stats, trace);
    const rr_name_stats *a = &stats.names.items[0], *b = &stats.names.items[1];
    CHECK_EQ(a->durations.count, 2);
    CHECK_EQ(a->total_ns, 110);
    CHECK_EQ(a->self_ns, 20 + 40);
    CHECK_EQ(b->self_ns, 20);
    rr_stats_free(&stats);
    rr_trace_close(trace);
}

TEST(time_never_goes_back) {
    sketch sketch;
    rr_stream *stream = begin(&sketch);
    rr_stream_enter(stream, 500, 0);
    rr_stream_leave(stream, 100);
    rr_trace *trace = end(&sketch);
    CHECK_EQ(audit(trace), 1);
    CHECK_EQ(trace->duration, 500);
    rr_trace_close(trace);
}

TEST(a_name_past_the_limit_is_cut) {
    sketch sketch;
    begin(&sketch);
    static uint8_t text[RR_MAX_TEXT + 100];
    memset(text, 'x', sizeof text);
    uint32_t name =
        rr_writer_name(sketch.writer, RR_KIND_CALL, (rr_bytes){text, sizeof text}, (rr_bytes){0}, 0);
    rr_trace *trace = end(&sketch);
    CHECK_EQ(strlen(trace->names.items[name].text), RR_MAX_TEXT);
    CHECK_EQ(warnings_of(trace), 0);
    rr_trace_close(trace);
}

TEST(a_failed_write_is_reported) {
    int fd = open("/dev/null", O_RDONLY);
    CHECK_EQ(rr_writer_close(rr_writer_new(fd, 0)), EBADF);
    close(fd);
}

/* They compress to almost nothing, so a small file could otherwise ask for any amount of memory. */
TEST(open_spans_cannot_hold_details_without_bound) {
    static uint8_t text[RR_MAX_DETAILS - 32], room[RR_MAX_DETAILS];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_text(&details, "text", (rr_bytes){text, sizeof text});
    sketch sketch;
    rr_stream *stream = begin(&sketch);
    for (size_t held = 0; held <= RR_MAX_OPEN_DETAILS; held += details.size) {
        rr_stream_enter_with(stream, 1, 0, 0, rr_details_bytes(&details))->details_size = 0;
        sketch.stack.details.size = 0; /* or each chunk would repeat them */
    }
    rr_trace *trace = end(&sketch);
    CHECK_EQ(warnings_of(trace), 1);
    rr_trace_close(trace);
}
