/* At the limits on depth, threads and notes, the trace stays readable and says what is missing. */
#include "support/producer.h"

static bool has_note(const rr_trace *trace, const char *words) {
    for (size_t at = 0; at < trace->notes.count; at++)
        if (strstr(trace->notes.items[at].text, words)) return true;
    return false;
}

static void note_depth(void *deepest, rr_span *span) {
    *(uint32_t *)deepest = RR_MAX(*(uint32_t *)deepest, span->depth);
}

TEST(calls_past_the_deepest_are_missing_with_a_note) {
    producer *producer = producer_new();
    for (uint32_t depth = 1; depth <= RR_MAX_DEPTH + 10; depth++) {
        producer_record(producer, RR_RECORD_CALL, depth * RR_LEVEL_FRAME, 'a');
        if (depth % RR_CALL_BLOCK == 0) producer_drain(producer);
    }
    rr_trace *trace = producer_finish(producer);
    uint32_t deepest = 0;
    walk_trace(trace, &(rr_visitor){.enter = note_depth}, &deepest);
    CHECK_EQ(deepest, RR_MAX_DEPTH - 1);
    CHECK(has_note(trace, "deep are missing"));
    CHECK_EQ(warnings_of(trace), 0);
    rr_trace_close(trace);
}

TEST(threads_past_the_last_are_a_gap_and_a_note) {
    producer *producer = producer_new();
    producer_play(producer, ">a2 /");
    while (rr_writer_thread(producer->writer, 0, 0) != RR_WRITER_FULL) continue;
    producer_play(producer, "@2.2 >b2 <b2 @1.1 <a2");
    rr_trace *trace = producer_finish(producer);
    CHECK_EQ(trace->threads.count, RR_MAX_THREADS);
    CHECK_TEXT(outline(trace), "*the records could not be placed{\"dropped\":2} | a");
    CHECK(has_note(trace, "limit on threads"));
    rr_trace_close(trace);
}

TEST(notes_past_the_last_are_one_note) {
    enum { MOST = 1 << 20 };
    producer *producer = producer_new();
    producer_drain(producer);
    for (int count = 0; count < MOST + 10; count++)
        rr_writer_note(producer->writer, 0, "made_up", (rr_bytes){0});
    rr_trace *trace = producer_finish(producer);
    CHECK_EQ(trace->notes.count, MOST + 1);
    CHECK(has_note(trace, "later ones are not shown"));
    rr_trace_close(trace);
}

TEST(a_walk_holds_nothing_for_fibers_that_have_ended) {
    enum { FIBERS = 5000 };
    producer *producer = producer_new();
    producer_play(producer, ">a2");
    for (uint32_t fiber = 2; fiber < 2 + FIBERS; fiber++) {
        producer_context(producer, 1, fiber);
        producer_play(producer, ">b2 <b2 /");
        if (fiber % 100 == 0) rr_stream_flush(&producer->drain->replay.stream);
    }
    producer_play(producer, "@1.1 <a2");
    rr_trace *trace = producer_finish(producer);
    CHECK(strncmp(outline(trace), "a | b | b", 9) == 0);

    rr_walker *walker = rr_walker_new(trace, &(rr_visitor){0}, NULL);
    for (size_t at = 0; at < trace->chunks.count; at++)
        CHECK_EQ(rr_walker_chunk(walker, at, &(rr_error){0}), RR_WALK_OK);
    size_t held = 0, depth;
    for (uint32_t track = 0; track < trace->tracks.count; track++)
        held += rr_walker_stack(walker, track, &depth) != NULL;
    CHECK(held < FIBERS / 3);
    rr_walker_free(walker);
    rr_trace_close(trace);
}
