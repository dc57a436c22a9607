/* The flight recorder: what a save holds once the rings have wrapped. Time is the test's own. */
#include <errno.h>
#include <stdio.h>

#include "base/map.h"
#include "support/producer.h"
#include "wire/details.h"

enum { SMALL = 4096, LARGE = 64 << 10, THREADS = 3, FIBERS = 3, DEEPEST = 12 };

static producer *flying(uint64_t size) {
    producer *producer = producer_flying(size, size);
    producer->ticks = producer->region.header->origin.ticks + 1;
    return producer;
}

static void play(producer *producer, const char *script, int times, int64_t each_ns) {
    for (; times; times--) {
        producer_play(producer, script);
        producer->ticks += (uint64_t)each_ns;
    }
}

/* The drain that a producer ends with has no part in these tests. */
static void finish(producer *producer, rr_trace *trace) {
    audit(trace);
    rr_trace_close(trace);
    rr_trace_close(producer_finish(producer));
}

static const char *note_of(const rr_trace *trace, const char *code) {
    for (size_t at = 0; at < trace->notes.count; at++)
        if (strcmp(trace->notes.items[at].code, code) == 0) return trace->notes.items[at].text;
    return NULL;
}

typedef struct {
    const rr_trace *trace;
    char name;
    size_t count;
    rr_span last;
} search;

static void note_span(void *context, rr_span *span) {
    search *search = context;
    if (search->trace->names.items[span->name].text[0] != search->name) return;
    search->count++;
    search->last = *span;
}

static search find(const rr_trace *trace, char name) {
    search search = {trace, .name = name};
    walk_trace(trace, &(rr_visitor){.leave = note_span, .instant = note_span}, &search);
    return search;
}

static int64_t length_of(const rr_trace *trace, char name) {
    search found = find(trace, name);
    CHECK_EQ(found.count, 1);
    return found.last.end - found.last.start;
}

TEST(a_slow_request_keeps_its_length_and_its_large_parts_beside_a_busy_thread) {
    producer *producer = flying(LARGE);
    const char *busy = "@2.2 +b [S ]S -b";
    play(producer, busy, 30000, RR_MS);
    play(producer, "@1.1", 1, 0);
    rr_flight_moment start = producer_moment(producer);
    play(producer, "[U +a +q [G", 1, 0);
    play(producer, busy, 20000, RR_MS / 10);
    play(producer, "@1.1 ]G -q +w", 1, 0);
    play(producer, busy, 56000, RR_MS / 2);
    play(producer, "@1.1 -w -a ]U", 1, 0);
    rr_trace *trace = producer_save(producer, start);
    CHECK(length_of(trace, 'U') == 30000 * RR_MS && length_of(trace, 'w') == 28000 * RR_MS);
    CHECK(length_of(trace, 'q') == 2000 * RR_MS && length_of(trace, 'G') == 2000 * RR_MS);
    CHECK(strstr(note_of(trace, "wrapped"), "complete only from 2"));
    CHECK_EQ(trace->records + trace->dropped,
             rr_region_produced(&producer->region) - start.calls - start.side);
    finish(producer, trace);
}

TEST(a_save_that_is_written_late_still_has_its_own_period) {
    producer *producer = flying(LARGE);
    play(producer, "+z", 1, RR_MS);
    rr_flight_moment start = producer_moment(producer);
    play(producer, "+a", 1, 900 * RR_MS);
    play(producer, "-a", 1, 100 * RR_MS);
    rr_error error;
    rr_flight *flight = rr_flight_new(producer->recorder, start, producer_moment(producer), &error);
    play(producer, "", 1, 1);
    play(producer, "+c", 1, 5000 * RR_MS);
    play(producer, "-c -z", 1, 0);
    play(producer, "+b -b", 40000, 1000);
    rr_trace *trace = producer_write(flight);
    CHECK_TEXT(outline(trace), "*the buffer wrapped{\"dropped\":2} | z(a)<+");
    CHECK(length_of(trace, 'a') == 900 * RR_MS && length_of(trace, 'z') == 1000 * RR_MS);
    finish(producer, trace);
}

TEST(what_has_ended_costs_neither_the_recorder_nor_a_save) {
    producer *producer = flying(SMALL);
    size_t mapped = 0;
    for (uint32_t number = 2; number < 20000; number++) {
        char script[200];
        snprintf(script, sizeof script, "@1.%u +f +g @1.1 +b -b ~%u @%u.%u =3 =0 +t =4 [S =2 @%u.0 [S ]S",
                 number, number, number, number, 100000 + number);
        play(producer, script, 1, 1000);
        if (number == 5000) mapped = producer->recorder->digest->pool.mapped;
    }
    CHECK_EQ(producer->recorder->digest->pool.mapped, mapped);
    play(producer, "@1.1", 1, 1);
    rr_flight_moment start = producer_moment(producer);
    play(producer, "+a -a", 1, 1);
    rr_trace *trace = producer_save(producer, start);
    CHECK_TEXT(outline(trace), "a");
    CHECK_EQ(trace->threads.count + trace->notes.count, 1);
    for (const char *name = "bfgtS"; *name; name++)
        for (size_t at = 0; at < trace->names.count; at++)
            CHECK(strcmp(trace->names.items[at].text, (char[]){*name, 0}) != 0);
    finish(producer, trace);
}

TEST(a_counter_that_starts_again_leaves_durations_on_both_sides_true) {
    for (int later = 0; later <= 20000; later += 20000) {
        producer *producer = flying(SMALL);
        producer->ticks += 3600000 * RR_MS;
        rr_flight_moment start = producer_moment(producer);
        play(producer, "+a", 1, 200 * RR_MS);
        play(producer, "-a", 1, 0);
        producer->ticks = 5 * RR_MS;
        rr_flight_moment woken = producer_moment(producer);
        play(producer, "+c", 1, 300 * RR_MS);
        play(producer, "-c", 1, 0);
        play(producer, "+b -b", later, 1000);
        rr_trace *trace = producer_save(producer, woken);
        CHECK(!find(trace, 'a').count && length_of(trace, 'c') == 300 * RR_MS &&
              !note_of(trace, "clock_reset"));
        rr_trace_close(trace);
        trace = producer_save(producer, start);
        CHECK(length_of(trace, 'a') == 200 * RR_MS && length_of(trace, 'c') == 300 * RR_MS);
        CHECK(note_of(trace, "clock_reset"));
        finish(producer, trace);
    }
}

static void send_sample(producer *producer, uint32_t frame, int64_t weight) {
    uint8_t room[512], frames[350];
    memset(frames, (int)frame, sizeof frames);
    rr_details details = RR_DETAILS_IN(room);
    rr_details_name(&details, "name", frame);
    rr_details_int(&details, "weight_ns", weight);
    rr_details_add(&details,
                   &(rr_detail){RR_DETAIL_STACK, rr_bytes_of("stack"), .bytes = {frames, sizeof frames}});
    producer->ticks += (uint64_t)weight;
    producer_send(producer, &(rr_message){producer->ticks, 0, RR_RECORD_INSTANT, 'P', 1, 1,
                                          rr_details_bytes(&details)});
}

typedef struct {
    const rr_trace *trace;
    int64_t by_frame[128];
} weights;

static void weigh(void *context, rr_span *span) {
    weights *weights = context;
    rr_detail weight, stack;
    if (!rr_details_find(span->details, "weight_ns", RR_DETAIL_INT, &weight)) return;
    CHECK(rr_details_find(span->details, "stack", RR_DETAIL_STACK, &stack));
    CHECK_EQ(rr_trace_stack(weights->trace, rr_detail_stack(&stack))->depth, 350);
    weights->by_frame[(int)weights->trace->names.items[span->name].text[0]] += weight.number;
}

TEST(thinned_samples_keep_their_sum_and_their_shares_even_in_a_regular_pattern) {
    producer *producer = producer_flying(SMALL, (uint64_t)8 * LARGE);
    producer->ticks = producer->region.header->origin.ticks + 1;
    rr_flight_moment start = producer_moment(producer);
    for (int sample = 0; sample < 100000; sample++) {
        if (sample == 1000) send_sample(producer, 'h', 4000 * RR_MS);
        send_sample(producer, sample % 4 ? 'a' : 'b', RR_MS);
    }
    rr_trace *trace = producer_save(producer, start);
    weights weights = {.trace = trace};
    walk_trace(trace, &(rr_visitor){.instant = weigh}, &weights);
    CHECK(weights.by_frame['h'] == 4000 * RR_MS &&
          weights.by_frame['a'] + weights.by_frame['b'] == 100000 * RR_MS);
    CHECK(llabs(weights.by_frame['b'] - 25000 * RR_MS) < 5000 * RR_MS);
    CHECK(strstr(note_of(trace, "wrapped"), "fewer samples, which stand for all"));
    /* An audit would print six million frames. */
    rr_trace_close(trace);
    rr_trace_close(producer_finish(producer));
}

TEST(no_sample_weighs_more_than_the_period_before_it) {
    for (int later = 0; later <= 4000; later += 4000) {
        producer *producer = flying(SMALL);
        play(producer, "", 1, 5000 * RR_MS);
        rr_flight_moment start = producer_moment(producer);
        producer->ticks -= 3000 * RR_MS;
        send_sample(producer, 'h', 4000 * RR_MS);
        send_sample(producer, 'a', 500 * RR_MS);
        play(producer, "+b -b", later, 1000);
        rr_trace *trace = producer_save(producer, start);
        weights weights = {.trace = trace};
        walk_trace(trace, &(rr_visitor){.instant = weigh}, &weights);
        CHECK(weights.by_frame['h'] == 1000 * RR_MS && weights.by_frame['a'] == 500 * RR_MS);
        CHECK_EQ(note_of(trace, "wrapped") != NULL, later != 0);
        CHECK_EQ(trace->records + trace->dropped,
                 rr_region_produced(&producer->region) - start.calls - start.side);
        finish(producer, trace);
    }
}

/* A random program, and all that it truly did. */

typedef struct {
    int64_t start, end;     /* `end` is 0 while it is open */
    int64_t label;          /* in its details, or 0 */
    uint32_t thread, fiber; /* fiber 0 for a state */
    char name;
    bool collected;
} truth;

typedef struct {
    uint32_t number;
    size_t open[DEEPEST], depth;
} fiber;

typedef struct {
    uint32_t number;
    size_t state; /* plus one */
    fiber fibers[FIBERS], *current;
} thread;

typedef struct {
    producer *producer;
    RR_ARRAY(truth) spans;
    thread threads[THREADS], *current;
    uint32_t numbered;
    bool hooks;
} program;

static int64_t tick(program *program) {
    program->producer->ticks += 1 + random_magnitude(random_one_in(300) ? 28 : 12);
    return (int64_t)program->producer->ticks;
}

static void send(program *program, rr_record_type type, uint32_t name, uint32_t fiber, int64_t label) {
    uint8_t room[64];
    rr_details details = RR_DETAILS_IN(room);
    if (label) rr_details_int(&details, type == RR_RECORD_ENTER ? "first" : "last", label);
    producer_send(program->producer,
                  &(rr_message){program->producer->ticks, 0, type, name, program->current->number, fiber,
                                rr_details_bytes(&details)});
}

static void set_state(program *program, rr_thread_state state) {
    thread *thread = program->current;
    char name = state == RR_STATE_RUNNING ? 'r' : 's';
    if (thread->state && program->spans.items[thread->state - 1].name == name) return;
    int64_t now = tick(program);
    if (thread->state) program->spans.items[thread->state - 1].end = now;
    *RR_PUSH(program->spans) = (truth){now, .thread = thread->number, .name = name};
    thread->state = program->spans.count;
    send(program, RR_RECORD_STATE, state, 0, 0);
}

static void record(program *program, const truth *span, bool entering) {
    const fiber *fiber = program->current->current;
    rr_record_type type = entering ? RR_RECORD_ENTER : RR_RECORD_LEAVE;
    if (span->label) {
        send(program, type, (uint32_t)span->name, random_one_in(2) ? fiber->number : 0, span->label);
        return;
    }
    if (program->hooks) type = entering ? RR_RECORD_CALL : RR_RECORD_RETURN;
    uint32_t level = 0;
    for (size_t depth = 0; program->hooks && depth < fiber->depth; depth++)
        level += program->spans.items[fiber->open[depth]].label ? 0 : RR_LEVEL_FRAME;
    if (program->producer->thread != span->thread || program->producer->fiber != span->fiber)
        producer_context(program->producer, span->thread, span->fiber);
    producer_record(program->producer, type, level, (uint32_t)span->name);
}

static void call_or_return(program *program) {
    fiber *fiber = program->current->current;
    set_state(program, RR_STATE_RUNNING);
    truth *top = fiber->depth ? &program->spans.items[fiber->open[fiber->depth - 1]] : NULL;
    if (top && (top->name == 'S' || fiber->depth == DEEPEST || random_below(DEEPEST) < fiber->depth)) {
        top->end = tick(program);
        record(program, top, false);
        fiber->depth--;
        return;
    }
    truth span = {tick(program), .thread = program->current->number, .fiber = fiber->number,
                  .name = "abcdefUS"[random_below(8)]};
    if (span.name < 'a') span.label = (int64_t)program->spans.count + 1;
    fiber->open[fiber->depth++] = program->spans.count;
    *RR_PUSH(program->spans) = span;
    record(program, &span, true);
}

static void abandon(program *program, fiber *fiber) {
    while (fiber->depth) {
        truth *span = &program->spans.items[fiber->open[--fiber->depth]];
        span->end = (int64_t)program->producer->ticks;
        span->collected = true;
    }
    fiber->number = ++program->numbered;
}

static void switch_fiber(program *program) {
    thread *thread = program->current;
    tick(program);
    thread->current = &thread->fibers[random_below(FIBERS)];
    send(program, RR_RECORD_FIBER, 0, thread->current->number, 0);
}

static void renew_thread(program *program) {
    thread *thread = program->current;
    int64_t now = tick(program);
    if (thread->number) send(program, RR_RECORD_STATE, RR_STATE_EXITED, 0, 0);
    if (thread->state) program->spans.items[thread->state - 1].end = now;
    for (size_t at = 0; at < FIBERS; at++) abandon(program, &thread->fibers[at]);
    thread->number = ++program->numbered;
    thread->state = 0;
    send(program, RR_RECORD_STATE, RR_STATE_STARTED, 0, 0);
    switch_fiber(program);
}

static void run(program *program, uint64_t steps) {
    for (; steps; steps--) {
        fiber *other = &program->current->fibers[random_below(FIBERS)];
        if (random_one_in(3000)) {
            renew_thread(program);
        } else if (random_one_in(300) && other != program->current->current) {
            tick(program);
            send(program, RR_RECORD_FIBER_END, 0, other->number, 0);
            abandon(program, other);
        } else if (random_one_in(100)) {
            set_state(program, RR_STATE_SUSPENDED);
            program->current = &program->threads[random_below(THREADS)];
        } else if (random_one_in(50)) {
            switch_fiber(program);
        } else {
            call_or_return(program);
        }
    }
}

typedef struct {
    const rr_trace *trace;
    rr_map unmatched; /* the hash of a saved span -> how many */
    int64_t complete_at;
} saved;

static uint64_t hash_of(const truth *span, uint32_t flags, int64_t last_label) {
    int64_t fields[] = {span->start,  span->end,   span->label, last_label,
                        span->thread, span->fiber, span->name,  flags};
    return rr_bytes_hash((rr_bytes){(const uint8_t *)fields, sizeof fields});
}

static void note_saved(void *context, rr_span *span) {
    saved *saved = context;
    const rr_track *track = &saved->trace->tracks.items[span->track];
    rr_detail first, last;
    rr_details_find(span->details, "first", RR_DETAIL_INT, &first);
    rr_details_find(span->details, "last", RR_DETAIL_INT, &last);
    truth seen = {span->start,           span->end,
                  .label = first.number, .thread = rr_trace_thread_of(saved->trace, span->track)->number,
                  .fiber = track->fiber, .name = saved->trace->names.items[span->name].text[0]};
    uint64_t hash = hash_of(&seen, span->flags, last.number);
    rr_map_set(&saved->unmatched, hash, rr_map_get(&saved->unmatched, hash) + 1);
}

static void note_gap(void *context, rr_span *span) {
    saved *saved = context;
    if (saved->trace->names.items[span->name].kind == RR_KIND_GAP) saved->complete_at = span->start;
}

/* From the note's own words, which have three digits. */
static double promised_length(const rr_trace *trace) {
    const char *note = note_of(trace, "wrapped");
    if (!note) return 0;
    char *unit;
    double number = strtod(strstr(note, "all of ") + strlen("all of "), &unit);
    return 1.01 * number * (unit[1] == 'n' ? 1 : unit[1] == 'm' ? 1e6 : unit[1] == 's' ? 1e9 : 1e3);
}

/* All that is saved is true, and all that the trace promises is there. Returns whether it had wrapped. */
static bool check_save(program *program, rr_flight_moment start) {
    int64_t from = (int64_t)start.ticks, to = tick(program);
    rr_trace *trace = producer_save(program->producer, start);
    audit(trace);
    saved saved = {.trace = trace};
    walk_trace(trace, &(rr_visitor){.leave = note_saved, .instant = note_gap}, &saved);
    double promised = promised_length(trace);
    rr_map alive = {0};
    for (size_t at = 0; at < program->spans.count; at++) {
        truth span = program->spans.items[at];
        bool open = !span.end, own = span.thread == start.thread && span.fiber == start.fiber;
        if (!open && span.end < from) continue;
        rr_map_set(&alive, span.thread, 1);
        if (own && span.start < from) continue;
        bool needed =
            open || span.end - from > saved.complete_at || (double)(span.end - span.start) >= promised;
        uint32_t flags =
            (open || span.collected ? RR_SPAN_OPEN : 0) | (span.start < from ? RR_SPAN_CLIPPED : 0);
        span.start = RR_MAX(span.start, from) - from;
        span.end = (open ? to : span.end) - from;
        uint64_t hash = hash_of(&span, flags, flags & RR_SPAN_OPEN ? 0 : span.label);
        uint64_t count = rr_map_get(&saved.unmatched, hash);
        CHECK(count || !needed);
        if (count) rr_map_set(&saved.unmatched, hash, count - 1);
    }
    CHECK_EQ(saved.unmatched.count, 0);
    /* Besides, there are those that did nothing, and the first, which holds the gap. */
    CHECK(trace->threads.count <= alive.count + THREADS + 2);
    CHECK_EQ(trace->records + trace->dropped,
             rr_region_produced(&program->producer->region) - start.calls - start.side);
    bool wrapped = trace->dropped != 0;
    CHECK_EQ(trace->notes.count, wrapped);
    rr_map_free(&alive);
    rr_map_free(&saved.unmatched);
    rr_trace_close(trace);
    return wrapped;
}

TEST(a_random_programs_save_is_true_and_has_all_that_it_promises) {
    int saves = 0, wrapped = 0;
    for (int round = 0; round < 6; round++) {
        program program = {flying(round % 3 ? SMALL : LARGE), .hooks = round % 2};
        for (size_t at = 0; at < THREADS; at++) {
            program.current = &program.threads[at];
            renew_thread(&program);
        }
        for (int save = 0; save < 4; save++, saves++) {
            run(&program, random_magnitude(15));
            tick(&program);
            rr_flight_moment start = producer_moment(program.producer);
            start.thread = program.current->number;
            start.fiber = program.current->current->number;
            run(&program, save ? random_magnitude(14) : 120000);
            wrapped += check_save(&program, start);
        }
        free(program.spans.items);
        rr_trace_close(producer_finish(program.producer));
    }
    CHECK(wrapped >= 6 && wrapped < saves);
}

TEST(a_fiber_that_was_long_away_says_so_after_the_rings_have_wrapped) {
    producer *producer = flying(SMALL);
    rr_flight_moment start = producer_moment(producer);
    play(producer, "+a", 1, RR_MS);
    play(producer, "@1.2 +b -b", 20000, RR_MS);
    play(producer, "@1.1 +c -c", 20000, RR_MS);
    play(producer, "-a", 1, 0);
    rr_trace *trace = producer_save(producer, start);
    CHECK_EQ(find(trace, 'a').last.away_ns, 20000 * RR_MS);
    finish(producer, trace);
}

TEST(a_digest_that_is_never_given_back_stops_neither_the_writers_nor_a_save) {
    producer *producer = flying(SMALL);
    play(producer, "+a", 1, RR_MS);
    producer->recorder->busy = true;
    play(producer, "+b [S ]S -b", 5000, 1000);
    rr_error error;
    CHECK(!rr_flight_new(producer->recorder, (rr_flight_moment){0}, producer_moment(producer), &error));
    CHECK_TEXT(error.message, strerror(EBUSY));
    producer->recorder->busy = false;
    play(producer, "+c -c", 3000, 1000);
    rr_trace *trace = producer_save(producer, (rr_flight_moment){0});
    CHECK(note_of(trace, "old_spans_missing") && find(trace, 'c').count > 500);
    finish(producer, trace);
}
