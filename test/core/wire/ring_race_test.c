/* Many writers and a collector on the rings at once. These also run under ThreadSanitizer. */
#include <pthread.h>
#include <sched.h>

#include "support/producer.h"
#include "wire/details.h"

enum { WRITERS = 4, MESSAGES = 5000, CALLS = 30000 };

typedef struct {
    producer *producer;
    atomic_uint next_thread, running;
    bool persistent; /* writers try again when the ring is full */
    int64_t last[WRITERS + 2];
    uint64_t marks, calls;
    const rr_trace *trace;
} race;

/* Its length and its bytes follow from the sender and the number, so a torn message shows. */
static rr_bytes payload(uint8_t room[64], uint32_t thread, int64_t number) {
    size_t size = (size_t)(number * 7 + thread) % 64;
    for (size_t at = 0; at < size; at++) room[at] = (uint8_t)(thread * 31 + (size_t)number + at);
    return (rr_bytes){room, size};
}

static void *write_messages(void *context) {
    race *race = context;
    uint32_t thread = race->next_thread++;
    for (int64_t number = 1; number <= MESSAGES; number++) {
        uint8_t room[128], text[64];
        rr_details details = RR_DETAILS_IN(room);
        rr_details_int(&details, "number", number);
        rr_details_text(&details, "payload", payload(text, thread, number));
        rr_message message = {.ticks = producer_ticks(),
                              .type = RR_RECORD_INSTANT,
                              .name = 'M',
                              .thread = thread,
                              .details = rr_details_bytes(&details)};
        if (!race->persistent)
            producer_send(race->producer, &message);
        else
            while (!rr_side_put(&race->producer->region, &message)) sched_yield();
    }
    race->running--;
    return NULL;
}

static void *write_calls(void *context) {
    race *race = context;
    const rr_region *region = &race->producer->region;
    for (int call = 0; call < CALLS; call++) {
        while (!region->header->overwrites &&
               region->header->call_head + 3 > region->header->call_tail + region->sizes.calls)
            sched_yield();
        producer_play(race->producer, ">a10 <a10");
    }
    race->running--;
    return NULL;
}

static void check_mark(void *context, rr_span *span) {
    race *race = context;
    if (race->trace->names.items[span->name].kind != RR_KIND_MARK) return;
    uint32_t thread = rr_trace_thread_of(race->trace, span->track)->number;
    rr_detail number, text;
    uint8_t room[64];
    CHECK(rr_details_find(span->details, "number", RR_DETAIL_INT, &number));
    CHECK(rr_details_find(span->details, "payload", RR_DETAIL_TEXT, &text));
    CHECK(rr_bytes_equal(text.bytes, payload(room, thread, number.number)));
    CHECK(number.number > race->last[thread]);
    race->last[thread] = number.number;
    race->marks++;
}

static void check_call(void *context, rr_span *span) {
    CHECK(span->depth == 0 && (span->flags == 0 || ((race *)context)->trace->dropped));
    ((race *)context)->calls++;
}

/* Returns how many marks arrived, each whole and in its writer's order. */
static uint64_t run(bool persistent, bool overwrites) {
    race race = {producer_new(), .next_thread = 2, .running = WRITERS + 1, .persistent = persistent};
    race.producer->region.header->overwrites = overwrites;
    producer_drain(race.producer);
    pthread_t threads[WRITERS + 1];
    for (size_t at = 0; at < RR_COUNT(threads); at++)
        CHECK_EQ(pthread_create(&threads[at], NULL, at ? write_messages : write_calls, &race), 0);
    while (race.running) {
        /* A writer on a loaded machine may be held up for longer than the drain would wait. */
        race.producer->drain->stuck_since = 0;
        if (producer_drain(race.producer) == 0) sched_yield();
    }
    for (size_t at = 0; at < RR_COUNT(threads); at++) pthread_join(threads[at], NULL);

    uint64_t produced = rr_region_produced(&race.producer->region);
    rr_trace *trace = producer_finish(race.producer);
    race.trace = trace;
    walk_trace(trace, &(rr_visitor){.leave = check_call, .instant = check_mark}, &race);
    CHECK(race.calls == CALLS || (overwrites && trace->dropped));
    CHECK_EQ(trace->records + trace->dropped, produced);
    if (!overwrites) CHECK_EQ(trace->dropped == 0, race.marks == (uint64_t)WRITERS * MESSAGES);
    rr_trace_close(trace);
    return race.marks;
}

TEST(writers_that_wait_for_room_lose_nothing) {
    CHECK_EQ(run(true, false), WRITERS * MESSAGES);
}

TEST(writers_that_never_wait_tear_nothing_and_their_loss_is_counted) {
    CHECK(run(false, false) > 0);
}

TEST(a_collector_that_follows_a_flight_recorder_reads_nothing_torn) {
    CHECK(run(false, true) > 0);
}
