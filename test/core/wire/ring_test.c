/* The region and its rings, and the drain that empties them, on one thread. */
#include "support/producer.h"

static rr_message mark_with(rr_bytes details) {
    return (rr_message){
        .ticks = producer_ticks(), .type = RR_RECORD_INSTANT, .name = 'M', .thread = 1, .details = details};
}

TEST(messages_read_back_over_more_laps_than_the_lap_number_counts) {
    static uint8_t sent[RR_MAX_DETAILS], room[RR_MAX_DETAILS + 15];
    random_bytes(sent, sizeof sent);
    producer *producer = producer_new();
    rr_region_header *header = producer->region.header;
    while (header->side_head < (uint64_t)300 * RR_MIN_SIDE_RECORDS) {
        size_t size = random_one_in(50) ? RR_MAX_DETAILS : random_magnitude(13);
        rr_message in = mark_with((rr_bytes){sent + sizeof sent - size, size}), out;
        in.fiber = (uint32_t)random_bits();
        CHECK_EQ(rr_side_get(&producer->region, header->side_tail, &out, room), 0);
        CHECK(rr_side_put(&producer->region, &in));
        header->side_tail += rr_side_get(&producer->region, header->side_tail, &out, room);
        CHECK_EQ(header->side_tail, header->side_head);
        CHECK(out.ticks == in.ticks && out.type == in.type && out.name == in.name && out.thread == in.thread);
        CHECK(out.fiber == in.fiber && out.after == header->call_head &&
              rr_bytes_equal(out.details, in.details));
    }
    rr_trace_close(producer_finish(producer));
}

TEST(a_full_side_ring_refuses_and_the_loss_is_counted) {
    producer *producer = producer_new();
    for (int sent = 0; sent < RR_MIN_SIDE_RECORDS / 2 + 7; sent++) {
        rr_message message = mark_with((rr_bytes){0});
        CHECK_EQ(producer_send(producer, &message), sent < RR_MIN_SIDE_RECORDS / 2);
    }
    uint64_t produced = rr_region_produced(&producer->region);
    rr_trace *trace = producer_finish(producer);
    CHECK_EQ(trace->dropped, 14);
    CHECK_EQ(trace->records + trace->dropped, produced);
    CHECK(strstr(outline(trace), "*the side ring was full{\"dropped\":14}"));
    rr_trace_close(trace);
}

TEST(an_unfinished_message_holds_the_drain_until_the_writers_are_gone) {
    producer *producer = producer_new();
    producer_play(producer, ">a10 /");
    producer->region.header->side_head += 3;
    producer_play(producer, "*M <a10");
    CHECK_EQ(producer_drain(producer), 0);
    rr_trace *trace = producer_finish(producer);
    CHECK_TEXT(outline(trace), "*a record was left unfinished{\"dropped\":3} | a(*M)");
    rr_trace_close(trace);
}

TEST(a_message_that_a_writer_from_the_lap_before_stored_over_is_lost_and_not_read) {
    for (uint64_t late = 0; late < 4; late++) {
        producer *producer = producer_new();
        const rr_region *region = &producer->region;
        region->header->overwrites = true;
        rr_message message = mark_with(rr_bytes_of("more than one record's worth")), read;
        uint8_t room[RR_MAX_DETAILS + 15];
        uint64_t first = region->header->side_head, again = first + region->sizes.side;
        CHECK(rr_side_put(region, &message));
        rr_record stale = region->side[first + late];
        region->header->side_head = again;
        CHECK(rr_side_put(region, &message));
        CHECK_EQ(rr_side_get(region, again, &read, room), 4);
        region->side[first + late] = stale;
        CHECK_EQ(rr_side_get(region, again, &read, room), 0);
        rr_trace_close(producer_finish(producer));
    }
}

static void play_calls(producer *producer, int count) {
    while (count--) producer_play(producer, ">b20 <b20");
}

TEST(the_call_ring_wraps_and_every_record_is_counted) {
    producer *producer = producer_new();
    for (int round = 0; round < 50; round++) {
        play_calls(producer, 1500);
        producer_drain(producer);
        CHECK_EQ(producer->region.header->call_tail, producer->region.header->call_head);
    }
    uint64_t produced = rr_region_produced(&producer->region);
    rr_trace *trace = producer_finish(producer);
    CHECK_EQ(audit(trace), 50 * 1500 + 1); /* and the thread's start */
    CHECK(trace->records == produced && trace->dropped == 0);
    rr_trace_close(trace);
}

static void note_times(void *context, rr_span *span) {
    *(rr_span *)context = *span;
}

TEST(ticks_become_the_time_since_the_start) {
    producer *producer = producer_new();
    int64_t origin = producer->region.header->origin.ns;
    rr_clock_sleep(2 * RR_MS);
    producer_play(producer, ">a10");
    rr_clock_sleep(20 * RR_MS);
    producer_play(producer, "<a10");
    int64_t called = (int64_t)producer->region.calls[1].ticks,
            returned = (int64_t)producer->region.calls[2].ticks;
    rr_trace *trace = producer_finish(producer);
    rr_span span;
    walk_trace(trace, &(rr_visitor){.leave = note_times}, &span);
    CHECK(llabs(span.start - (called - origin)) < RR_MS / 10);
    CHECK(llabs(span.end - (returned - origin)) < RR_MS / 10);
    rr_trace_close(trace);
}

static void check_two_milliseconds(void *context, rr_span *span) {
    CHECK(llabs(span->end - span->start - 2 * RR_MS) < RR_MS / 100);
    ++*(int *)context;
}

/* The drain's last look at the clocks is forged, so that the counter seems to have leapt by `leap` since. */
static void check_suspension(int64_t leap) {
    producer *producer = producer_new();
    producer_drain(producer);
    uint64_t looked = producer->drain->last.ticks;
    producer->drain->last.ticks -= (uint64_t)leap;
    rr_clock_sleep(10 * RR_MS);
    producer_play(producer, ">a10 <a10 >b10 <b10");
    for (uint64_t at = 0; at < 4; at++)
        producer->region.calls[1 + at].ticks = looked + (1 + 2 * at) * RR_MS - (at < 2 ? (uint64_t)leap : 0);
    rr_trace *trace = producer_finish(producer);
    int spans = 0;
    walk_trace(trace, &(rr_visitor){.leave = check_two_milliseconds}, &spans);
    CHECK_EQ(spans, 2);
    rr_trace_close(trace);
}

TEST(calls_on_both_sides_of_a_suspension_keep_their_durations) {
    check_suspension((int64_t)producer_ticks() / 2);
    check_suspension(-3600000 * RR_MS);
}

TEST(a_collector_that_a_flight_recorder_overtakes_counts_what_it_missed) {
    for (int round = 0; round < 40; round++) {
        producer *producer = producer_new();
        producer->region.header->overwrites = true;
        producer_play(producer, ">a10 /");
        for (int burst = 0; burst < 5; burst++) {
            const char *script = (const char *[]){">b20 <b20", "*M", ">b20 [S ]S <b20"}[random_below(3)];
            for (uint64_t count = random_below(5000); count--;) producer_play(producer, script);
            producer_drain(producer);
        }
        play_calls(producer, 3000);
        producer_play(producer, ">c20 *M <c20");
        uint64_t produced = rr_region_produced(&producer->region);
        rr_trace *trace = producer_finish(producer);
        audit(trace);
        CHECK(trace->dropped && trace->records + trace->dropped == produced);
        const char *text = outline(trace);
        CHECK(strstr(text, "*the collector fell behind") && strstr(text, " b c(*M)"));
        rr_trace_close(trace);
    }
}

TEST(a_region_that_lies_about_its_size_is_refused) {
    producer *producer = producer_new();
    rr_region_header *header = producer->region.header;
    rr_region_sizes sizes = header->sizes;
    size_t size = rr_region_size(sizes);
    rr_region opened;
    CHECK(rr_region_open(&opened, header, size) && opened.log == producer->region.log);
    CHECK(!rr_region_open(&opened, header, size - 1));
    const rr_region_sizes lies[] = {{0, sizes.side, sizes.log},
                                    {sizes.calls - 1, sizes.side, sizes.log},
                                    {(uint64_t)1 << 60, sizes.side, sizes.log},
                                    {RR_CALL_BLOCK, sizes.side + 1, sizes.log},
                                    {sizes.calls, sizes.side, UINT64_MAX}};
    for (size_t at = 0; at < RR_COUNT(lies); at++) {
        header->sizes = lies[at];
        CHECK(!rr_region_open(&opened, header, size));
    }
    rr_trace_close(producer_finish(producer));
}

TEST(a_full_log_refuses_and_keeps_what_it_has) {
    producer *producer = producer_new();
    size_t notes = 0;
    static const uint8_t note[] = "code\0A note.";
    while (rr_region_log(&producer->region, RR_LOG_NOTE, 0, (rr_bytes){note, sizeof note - 1})) notes++;
    rr_trace *trace = producer_finish(producer);
    CHECK(notes > 100 && trace->notes.count == notes);
    rr_trace_close(trace);
}
