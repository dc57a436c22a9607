/* Saves while writers go round the rings and digest them. This also runs under ThreadSanitizer. */
#include <pthread.h>

#include "support/producer.h"
#include "wire/details.h"

enum { WRITERS = 3, SAVES = 12 };

typedef struct {
    producer *producer;
    pthread_mutex_t gvl;
    atomic_uint next_thread;
    atomic_bool done;
    const rr_trace *trace;
    size_t requests;
} race;

static void *write_messages(void *context) {
    race *race = context;
    rr_message message = {.name = 'S', .thread = race->next_thread++};
    for (int64_t number = 0; !race->done; number++) {
        uint8_t room[64];
        rr_details details = RR_DETAILS_IN(room);
        rr_details_int(&details, "thread", message.thread);
        message.type = number % 2 ? RR_RECORD_LEAVE : RR_RECORD_ENTER;
        message.ticks = producer_ticks();
        message.details = rr_details_bytes(&details);
        producer_send(race->producer, &message);
        if (number % 512 == 0) rr_clock_sleep(RR_MS / 10);
    }
    return NULL;
}

static void *write_calls(void *context) {
    race *race = context;
    while (!race->done) {
        pthread_mutex_lock(&race->gvl);
        for (int call = 0; call < 1000; call++) producer_play(race->producer, ">b20 >c22 <c22 <b20");
        pthread_mutex_unlock(&race->gvl);
        rr_clock_sleep(RR_MS / 10);
    }
    return NULL;
}

static void check_span(void *context, rr_span *span) {
    race *race = context;
    char name = race->trace->names.items[span->name].text[0];
    uint32_t thread = rr_trace_thread_of(race->trace, span->track)->number;
    CHECK(thread == 1 ? name >= 'a' && name <= 'c' : name == 'S');
    race->requests += name == 'a' && span->depth == 0 && span->flags == RR_SPAN_OPEN;
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(span->details); rr_details_next(&cursor, &detail);)
        CHECK_EQ(detail.number, thread);
}

static bool was_overrun(const rr_trace *trace) {
    for (size_t at = 0; at < trace->notes.count; at++)
        if (strcmp(trace->notes.items[at].code, "old_spans_missing") == 0) return true;
    return false;
}

static void run(uint64_t size) {
    race race = {producer_flying(size, size), PTHREAD_MUTEX_INITIALIZER, .next_thread = 2};
    producer_play(race.producer, ">a10");
    pthread_t threads[WRITERS + 1];
    for (size_t at = 0; at < RR_COUNT(threads); at++)
        CHECK_EQ(pthread_create(&threads[at], NULL, at ? write_messages : write_calls, &race), 0);
    for (uint64_t save = 1; save <= SAVES; save++) {
        while (race.producer->region.header->call_head < save * size / 4) rr_clock_sleep(RR_MS);
        rr_error error;
        pthread_mutex_lock(&race.gvl);
        rr_flight *flight = rr_flight_new(race.producer->recorder, (rr_flight_moment){0},
                                          producer_moment(race.producer), &error);
        pthread_mutex_unlock(&race.gvl);
        rr_trace *trace = producer_write(flight);
        race.trace = trace;
        race.requests = 0;
        /* On a loaded machine, a thread can be held up for a whole lap while it has the digest. */
        CHECK_EQ(walk_trace(trace, &(rr_visitor){.leave = was_overrun(trace) ? NULL : check_span}, &race), 0);
        CHECK(race.requests == 1 || was_overrun(trace));
        rr_trace_close(trace);
    }
    race.done = true;
    for (size_t at = 0; at < RR_COUNT(threads); at++) pthread_join(threads[at], NULL);
    rr_trace_close(producer_finish(race.producer));
}

TEST(saves_of_a_snapshot_tear_nothing_and_keep_the_open_call) {
    run(32 << 10);
}

TEST(saves_of_the_living_rings_tear_nothing_and_keep_the_open_call) {
    run(64 << 10);
}
