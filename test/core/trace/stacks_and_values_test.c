/* What the file has room for beyond spans: shared stacks, values over time, and things from a later release.
 */
#include <unistd.h>

#include "support/producer.h"
#include "wire/details.h"

static uint32_t version_of(const rr_trace *trace) {
    rr_file_header header;
    CHECK_EQ(pread(trace->fd, &header, sizeof header, 0), sizeof header);
    CHECK(rr_file_part_intact(&header, sizeof header));
    return header.version;
}

static void send_instant(producer *producer, uint32_t name, rr_detail detail) {
    uint8_t room[128];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_add(&details, &detail);
    CHECK(producer_send(producer, &(rr_message){.ticks = producer_ticks(),
                                                .type = RR_RECORD_INSTANT,
                                                .name = name,
                                                .thread = 1,
                                                .details = rr_details_bytes(&details)}));
}

static void send_stack(producer *producer, const char *frames) {
    send_instant(producer, 'M',
                 (rr_detail){RR_DETAIL_STACK, rr_bytes_of("stack"), .bytes = rr_bytes_of(frames)});
}

TEST(events_share_their_stacks_and_the_file_is_then_of_version_two) {
    producer *producer = producer_new();
    send_stack(producer, "ab");
    rr_trace *trace = producer_finish(producer);
    CHECK_TEXT(
        outline(trace),
        "*M{\"stack\":[{\"name\":\"b\",\"path\":null,\"line\":null},{\"name\":\"a\",\"path\":null,\"line\":null}]}");
    CHECK_EQ(version_of(trace), 2);
    rr_trace_close(trace);

    producer = producer_new();
    for (int count = 0; count < 100; count++) send_stack(producer, count % 2 ? "abc" : "abd");
    trace = producer_finish(producer);
    CHECK_EQ(trace->stacks.count, 4);
    rr_trace_close(trace);
}

TEST(a_value_belongs_to_no_fiber_and_leaves_the_file_at_version_one) {
    producer *producer = producer_new();
    producer_play(producer, ">a2");
    send_instant(producer, 'N', (rr_detail){RR_DETAIL_INT, rr_bytes_of("value"), .number = 12});
    producer_play(producer, "<a2");
    rr_trace *trace = producer_finish(producer);
    CHECK_TEXT(outline(trace), "*N{\"value\":12} | a");
    CHECK_EQ(version_of(trace), 1);
    rr_trace_close(trace);
}

TEST(a_kind_and_a_detail_from_a_later_release_are_no_damage) {
    int fd = scratch_file();
    rr_writer *writer = rr_writer_new(fd, 0);
    rr_stream stream;
    rr_stream_init(&stream, writer, rr_writer_process(writer, 1, (rr_bytes){0}), 0);
    rr_stack stack = {.track = rr_writer_track(writer, rr_writer_thread(writer, 0, 1), false, 1)};
    uint8_t room[128];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_add(&details, &(rr_detail){200, rr_bytes_of("novel"), .bytes = rr_bytes_of("\xff\xff")});
    rr_details_int(&details, "fd", 3);
    rr_stream_use(&stream, &stack);
    rr_stream_instant(&stream, 5, rr_writer_name(writer, 99, rr_bytes_of("x"), (rr_bytes){0}, 0), 0,
                      rr_details_bytes(&details));
    rr_stream_end(&stream, 10);
    rr_stack_free(&stack);
    CHECK_EQ(rr_writer_close(writer), 0);

    rr_trace *trace = open_trace(fd);
    CHECK_TEXT(outline(trace), "*x{\"fd\":3}");
    CHECK_EQ(trace->names.items[0].kind, RR_KIND_UNKNOWN);
    CHECK_EQ(warnings_of(trace), 0);
    rr_trace_close(trace);
}

TEST(a_walk_that_finds_damage_leaves_the_trace_as_it_was) {
    int fd = scratch_file();
    write_random_trace(fd, (trace_shape){1, 1, 100, 0}, NULL);
    rr_trace *trace = open_trace(fd);
    CHECK_EQ(pwrite(fd, "damage", 6, (off_t)trace->chunks.items[0].block.body_offset), 6);
    rr_reading reading = rr_reading_begin(trace);
    for (int walk = 0; walk < 2; walk++) rr_reading_walk(&reading, &(rr_visitor){0}, NULL);
    CHECK(reading.warnings.count == 1 && reading.records == 0 && reading.dropped == 100);
    CHECK(trace->warnings.count == 0 && trace->records == 100 && trace->dropped == 0);
    rr_reading_end(&reading);
    rr_trace_close(trace);
}
