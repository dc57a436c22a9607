/* Writes random events through a stream, and works out apart from it what a walker must make of them. */
#include "traces.h"

#include "wire/details.h"

typedef struct {
    expected_span span;
    rr_buffer details;
} random_span;

typedef struct {
    rr_stack stack;
    RR_ARRAY(random_span) open;
    int64_t seen_at;
    bool paused, made;
    expected_spans *expected;
} track;

typedef struct {
    rr_stream stream;
    int64_t time;
    track *tracks;
} process;

static uint32_t random_name(rr_writer *writer) {
    uint32_t number = (uint32_t)random_magnitude(9);
    uint8_t text[] = {(uint8_t)('a' + number % 26), (uint8_t)('a' + number / 26)};
    return rr_writer_name(writer, 1 + number % (RR_KIND_COUNT - 1), (rr_bytes){text, sizeof text},
                          rr_bytes_of(number % 2 ? "a.rb" : ""), number);
}

static uint32_t random_stack(rr_writer *writer) {
    uint32_t stack = 0;
    do stack = rr_writer_stack(writer, stack, random_name(writer));
    while (!random_one_in(3));
    return stack;
}

/* What readers need before they look further at an event: a sample's weight and stack, a value, a unit. */
static void add_expected_details(rr_details *details, rr_writer *writer) {
    rr_details_int(details, "weight_ns", (int64_t)random_magnitude(random_one_in(10) ? 64 : 14));
    add_stack_detail(details, "stack",
                     random_one_in(20) ? (uint32_t)random_magnitude(32) : random_stack(writer));
    if (random_one_in(3))
        rr_details_add(details, &(rr_detail){.type = RR_DETAIL_TRUE, .label = rr_bytes_of("suspended")});
    if (random_one_in(3)) rr_details_int(details, "value", (int64_t)random_magnitude(64));
    if (random_one_in(2)) {
        static const char *const figures[] = {"weight", "bytes", "objects", "oldest", "newest", "recorded"};
        rr_details_int(details, "sites", (int64_t)random_below(3));
        for (size_t at = 0; at < RR_COUNT(figures); at++)
            rr_details_int(details, figures[at], (int64_t)random_magnitude(random_one_in(10) ? 64 : 8));
    }
    if (random_one_in(3)) rr_details_text(details, "unit", rr_bytes_of("request"));
}

/* The labels are those that readers look for, with values of any type. */
static rr_bytes random_details(rr_writer *writer, bool expected) {
    static const char *const labels[] = {"args",   "callers", "class",  "dropped", "errno", "fd",
                                         "line",   "message", "method", "path",    "phase", "reason",
                                         "result", "value",   "group",  "stack",   "unit",  "weight_ns"};
    static uint8_t room[256];
    uint8_t inner[48];
    rr_details details = RR_DETAILS_IN(room), group = RR_DETAILS_IN(inner);
    if (expected) add_expected_details(&details, writer);
    while (random_one_in(details.size ? 2 : 5)) {
        const char *label = labels[random_below(RR_COUNT(labels))];
        uint32_t names[] = {random_name(writer), random_name(writer)};
        uint8_t text[20];
        switch (random_below(7)) {
        case 0: rr_details_int(&details, label, (int64_t)random_magnitude(64)); break;
        case 1: rr_details_text(&details, label, random_bytes(text, random_below(sizeof text))); break;
        case 2: rr_details_name(&details, label, names[0]); break;
        case 3: rr_details_frames(&details, label, names, RR_COUNT(names)); break;
        case 4: add_stack_detail(&details, label, random_stack(writer)); break;
        case 5:
            rr_details_add(&details, &(rr_detail){RR_DETAIL_TYPES + random_below(99), rr_bytes_of(label),
                                                  .bytes = random_bytes(text, 9)});
            break;
        default:
            rr_details_add(&group, &(rr_detail){RR_DETAIL_FLOAT, rr_bytes_of("x"), .real = names[0] / 3.0});
            rr_details_add(&details, &(rr_detail){RR_DETAIL_GROUP, rr_bytes_of(label),
                                                  .bytes = rr_details_bytes(&group)});
        }
    }
    return rr_details_bytes(&details);
}

static uint32_t random_flags(void) {
    return random_one_in(10) ? (uint32_t)random_below(RR_SPAN_STORED_FLAGS + 1) : 0;
}

static void catch_up(track *track, int64_t time) {
    for (size_t at = 0; track->paused && at < track->open.count; at++)
        track->open.items[at].span.away_ns += time - track->seen_at;
    track->seen_at = time;
}

static void expect(track *track, expected_span span, int64_t end, rr_bytes details) {
    span.end = end;
    span.details_hash = rr_bytes_hash(details);
    if (track->expected) *RR_PUSH(*track->expected) = span;
}

static void expect_leave(track *track, int64_t time, uint32_t flags, rr_bytes details) {
    random_span *top = &track->open.items[--track->open.count];
    top->span.flags |= flags;
    rr_buffer_append(&top->details, details.data, details.size);
    expect(track, top->span, time, rr_buffer_bytes(&top->details));
    rr_buffer_free(&top->details);
}

static void random_event(process *process, track *track) {
    rr_stream *stream = &process->stream;
    int64_t time = process->time += (int64_t)random_magnitude(random_one_in(100) ? 36 : 12);
    uint32_t flags = random_flags();
    uint64_t choice = random_below(23);
    rr_bytes details = random_details(stream->writer, choice >= 20 || random_one_in(20));
    expected_span span = {.start = time, .depth = (uint32_t)track->open.count, .flags = flags};
    catch_up(track, time);
    rr_stream_use(stream, &track->stack);
    if (choice == 0) {
        rr_stream_pause(stream, time, track->paused = !track->paused);
    } else if (choice == 1 || choice >= 20) {
        span.name = choice >= 21
                        ? rr_writer_name(stream->writer, RR_KIND_SAMPLE, rr_bytes_of("s"), (rr_bytes){0}, 0)
                        : random_name(stream->writer);
        rr_stream_instant(stream, time, span.name, flags, details);
        expect(track, span, time, details);
    } else if (track->open.count == 0 || (choice < 11 && track->open.count < 40)) {
        rr_stream_enter_with(stream, time, span.name = random_name(stream->writer), flags, details);
        random_span *top = RR_PUSH(track->open);
        top->span = span;
        rr_buffer_append(&top->details, details.data, details.size);
    } else {
        /* Arguments at an end replace those at the start, and here details are only added up. */
        rr_detail args;
        if (rr_details_find(details, "args", RR_DETAIL_GROUP, &args)) details.size = 0;
        rr_stream_leave_with(stream, time, flags, details);
        expect_leave(track, time, flags, details);
    }
    stream->meta.records++;
}

static void end_process(process *process, size_t tracks) {
    rr_stream_end(&process->stream, ++process->time);
    for (track *track = process->tracks; track < process->tracks + tracks; track++) {
        catch_up(track, process->time);
        while (track->open.count) expect_leave(track, process->time, RR_SPAN_OPEN, (rr_bytes){0});
        rr_stack_free(&track->stack);
        free(track->open.items);
    }
    free(process->tracks);
}

/* Threads and tracks enter the catalog when they are first used, as they do in a real trace. */
static track *reach_track(process *process, uint32_t number, expected_spans *expected) {
    track *track = &process->tracks[number];
    if (track->made) return track;
    rr_writer *writer = process->stream.writer;
    uint32_t thread = rr_writer_thread(writer, process->stream.meta.process, number + 1);
    rr_writer_thread_name(writer, thread, rr_bytes_of("worker"));
    track->stack.track = rr_writer_track(writer, thread, false, number + 1);
    track->expected = expected ? &expected[track->stack.track] : NULL;
    track->made = true;
    return track;
}

void write_random_trace(int fd, trace_shape shape, expected_spans *expected) {
    rr_writer *writer = rr_writer_new(fd, 1);
    process *processes = rr_alloc(shape.processes * sizeof *processes);
    for (uint32_t at = 0; at < shape.processes; at++) {
        rr_stream_init(&processes[at].stream, writer, rr_writer_process(writer, 100 + at, (rr_bytes){0}), 0);
        processes[at].tracks = rr_alloc(shape.tracks_each * sizeof(track));
    }
    rr_writer_note(writer, 0, "made_up", rr_bytes_of("Made up."));
    process *process = processes;
    track *track = NULL;
    for (size_t event = 0; event < shape.events; event++) {
        if (!track || random_one_in(8)) {
            process = &processes[random_below(shape.processes)];
            track = reach_track(process, (uint32_t)random_below(shape.tracks_each), expected);
        }
        random_event(process, track);
        if (shape.flush_one_in && random_one_in(shape.flush_one_in)) rr_stream_flush(&process->stream);
    }
    for (size_t at = 0; at < shape.processes; at++) end_process(&processes[at], shape.tracks_each);
    free(processes);
    CHECK_EQ(rr_writer_close(writer), 0);
}
