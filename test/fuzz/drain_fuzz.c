/* Whatever a corrupt process does to its region, the drain writes a file that reads without a warning, and
 * so does a flight save. The input is a list of steps, most of which write well-formed records, so that the
 * replay is reached. */
#include "support/producer.h"
#include "wire/details.h"

static uint8_t byte(rr_cursor *input) {
    rr_bytes taken = rr_cursor_take(input, 1);
    return taken.size ? taken.data[0] : 0;
}

static void send(producer *producer, rr_cursor *input, bool with_details) {
    rr_message message = {.ticks = producer_ticks(), .type = RR_RECORD_ENTER + byte(input) % 6};
    message.name = (uint32_t)rr_cursor_varint(input);
    message.thread = byte(input) % 4;
    message.fiber = byte(input) % 4;
    if (with_details) message.details = rr_cursor_take(input, byte(input));
    producer_send(producer, &message);
}

/* A sample, a counter or a span whose details are well framed, with any content: a stack of any names, a
 * value, and an entry of any type, known or not. */
static void send_framed(producer *producer, uint8_t choice, rr_cursor *input) {
    uint8_t room[1024];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_name(&details, "name", byte(input));
    rr_details_int(&details, choice & 4 ? "value" : "weight_ns", rr_unzigzag(rr_cursor_varint(input)));
    rr_details_add(&details, &(rr_detail){RR_DETAIL_STACK, rr_bytes_of("stack"),
                                          .bytes = rr_cursor_take(input, byte(input) % 32)});
    rr_detail any = {.type = byte(input) % (RR_DETAIL_TYPES + 3), .label = rr_bytes_of("value")};
    any.number = byte(input);
    any.bytes = rr_cursor_take(input, byte(input) % 16);
    if (choice & 8) rr_details_add(&details, &any);
    producer_send(producer, &(rr_message){.ticks = producer_ticks(),
                                          .type = choice % 4 == 3 ? RR_RECORD_ENTER : RR_RECORD_INSTANT,
                                          .name = (uint32_t) "PPNU"[choice % 4],
                                          .thread = producer->thread,
                                          .fiber = producer->fiber,
                                          .details = rr_details_bytes(&details)});
}

static void scribble(void *memory, size_t size, rr_cursor *input) {
    size_t at = rr_cursor_varint(input) % size;
    rr_bytes bytes = rr_cursor_take(input, byte(input) % 17);
    if (bytes.size) memcpy((uint8_t *)memory + at, bytes.data, RR_MIN(bytes.size, size - at));
}

/* Enough records to go round a ring in a few steps, at any pace, forwards or backwards. */
static void repeat(producer *producer, uint8_t choice, rr_cursor *input) {
    static const char *const scripts[] = {">a10 <a10", "+b [S ]S -b", "[U *P", "=0 *P =2"};
    uint64_t pace = (uint64_t)rr_unzigzag(rr_cursor_varint(input));
    for (int count = 0; count < 400; count++, producer->ticks += pace)
        producer_play(producer, scripts[choice % 4]);
}

static void check(rr_trace *trace) {
    audit(trace);
    CHECK_EQ(warnings_of(trace), 0);
    rr_trace_close(trace);
}

static void perform(producer *producer, rr_cursor *input) {
    const rr_region *region = &producer->region;
    uint8_t step = byte(input), small = step >> 4;
    switch (step & 15) {
    case 0: producer_context(producer, small % 4, small / 4); break;
    case 1: send(producer, input, false); break;
    case 2: send(producer, input, true); break;
    case 3:
        rr_region_log(region, small % 4, small < 8 ? 'A' + small : byte(input), rr_cursor_sized(input));
        break;
    /* A flight recorder's header is its own process's, and is trusted. */
    case 4:
        if (producer->recorder)
            repeat(producer, small, input);
        else
            scribble(region->header, offsetof(rr_region_header, process) + 64, input);
        break;
    case 5: scribble(region->calls, region->sizes.calls * sizeof(rr_record), input); break;
    case 6: scribble(region->side, region->sizes.side * sizeof(rr_record), input); break;
    case 7: scribble(region->log, region->sizes.log, input); break;
    case 8: producer_drain(producer); break;
    case 9:
        producer_record(producer, byte(input), (uint32_t)rr_cursor_varint(input),
                        (uint32_t)rr_cursor_varint(input));
        break;
    case 10:
        if (producer->drain) rr_stream_flush(&producer->drain->replay.stream);
        break;
    case 11: send_framed(producer, small, input); break;
    default:
        producer_record(
            producer,
            (rr_record_type[]){RR_RECORD_CALL, RR_RECORD_RETURN, RR_RECORD_ENTER, RR_RECORD_LEAVE}[step % 4],
            small, byte(input));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    rr_cursor input = rr_cursor_over((rr_bytes){data, size});
    producer *producer =
        byte(&input) % 2 ? producer_flying(RR_MIN_SIDE_RECORDS, RR_MIN_SIDE_RECORDS) : producer_new();
    rr_flight_moment start = {0};
    for (uint8_t steps = byte(&input); rr_cursor_more(&input); perform(producer, &input))
        if (--steps == 0) start = producer_moment(producer);
    if (producer->recorder) check(producer_save(producer, start));

    rr_region opened;
    size_t mapped = rr_region_size(producer->region.sizes);
    if (rr_region_open(&opened, producer->region.header, mapped))
        CHECK(rr_region_size(opened.sizes) <= mapped);

    check(producer_finish(producer));
    return 0;
}
