/* The part of a trace that an export selects, on random traces, and every format on what it is handed. */
#include "export/export.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "export/selection.h"
#include "support/traces.h"

static rr_trace *random_trace(void) {
    int fd = scratch_file();
    write_random_trace(fd, (trace_shape){1 + random_below(2), 1 + random_below(4), random_below(1500), 200},
                       NULL);
    return open_trace(fd);
}

static rr_export_options random_options(const rr_trace *trace) {
    rr_export_options options = {0};
    uint64_t duration = (uint64_t)trace->duration;
    if (random_one_in(2)) options.from = (int64_t)random_below(duration + 1);
    if (random_one_in(2)) options.to = options.from + 1 + (int64_t)random_below(duration + 1);
    if (random_one_in(2)) options.min_duration = (int64_t)random_magnitude(30);
    return options;
}

typedef struct {
    uint64_t spans, instants;
    uint64_t ns;
} totals;

typedef struct {
    const rr_job *job;
    totals totals;
} reference;

static void count_span(void *context, rr_span *span) {
    reference *reference = context;
    int64_t start = RR_MAX(span->start, reference->job->from), end = RR_MIN(span->end, reference->job->to);
    if (end <= start || span->end - span->start < reference->job->options->min_duration) return;
    reference->totals.spans++;
    reference->totals.ns += (uint64_t)(end - start);
}

static void count_instant(void *context, rr_span *span) {
    reference *reference = context;
    rr_kind kind = reference->job->trace->names.items[span->name].kind;
    if (kind == RR_KIND_SAMPLE || rr_kind_has(kind, RR_TRAIT_SUMMED)) return;
    reference->totals.instants += span->start >= reference->job->from && span->start <= reference->job->to;
}

typedef struct {
    int64_t time;
    uint32_t depth;
} export_position;

typedef struct {
    totals totals;
    RR_ARRAY(export_position) tracks;
} observer;

static export_position *advance(rr_job *job, const rr_slice *slice, int64_t time) {
    export_position *at = RR_AT(((observer *)job->state)->tracks, slice->track);
    CHECK(time >= at->time && time >= job->from && time <= job->to);
    at->time = time;
    return at;
}

static void observe_enter(rr_job *job, rr_slice *slice) {
    CHECK_EQ(advance(job, slice, slice->start)->depth++, slice->depth);
}

static void observe_leave(rr_job *job, rr_slice *slice) {
    CHECK_EQ(--advance(job, slice, slice->end)->depth, slice->depth);
    CHECK(slice->nested_ns <= slice->end - slice->start);
    if (slice->name == job->away_name || rr_job_is_sampled(job, slice->track) || slice->end == slice->start)
        return;
    totals *totals = &((observer *)job->state)->totals;
    totals->spans++;
    totals->ns += (uint64_t)(slice->end - slice->start);
}

static void observe_instant(rr_job *job, rr_slice *slice) {
    (void)slice;
    ((observer *)job->state)->totals.instants++;
}

TEST(the_selection_nests_and_holds_what_was_asked_for) {
    uint64_t all_spans = 0;
    for (int round = 0; round < 150; round++) {
        check_note("round %d", round);
        rr_trace *trace = random_trace();
        rr_export_options options = random_options(trace);
        observer seen = {0};
        rr_job job;
        rr_reading reading = rr_reading_begin(trace);
        rr_job_init(&job, &reading, &options);
        job.state = &seen;
        rr_selection_walk(
            &job, &(rr_format){.enter = observe_enter, .leave = observe_leave, .instant = observe_instant});
        reference wanted = {.job = &job};
        walk_trace(trace, &(rr_visitor){.leave = count_span, .instant = count_instant}, &wanted);
        CHECK_EQ(seen.totals.spans, wanted.totals.spans);
        CHECK_EQ(seen.totals.ns, wanted.totals.ns);
        CHECK_EQ(seen.totals.instants, wanted.totals.instants);
        for (size_t at = 0; at < seen.tracks.count; at++) CHECK_EQ(seen.tracks.items[at].depth, 0);
        all_spans += seen.totals.spans;
        free(seen.tracks.items);
        rr_job_free(&job);
        rr_reading_end(&reading);
        rr_trace_close(trace);
    }
    CHECK(all_spans > 1000);
}

static rr_trace *damaged_copy(const rr_trace *trace) {
    rr_buffer file = {0};
    read_file(trace->fd, &file);
    if (trace->chunks.count)
        file.data[trace->chunks.items[random_below(trace->chunks.count)].block.body_offset] ^= 1;
    rr_error error;
    rr_trace *copy = open_bytes(rr_buffer_bytes(&file), &error);
    rr_buffer_free(&file);
    CHECK(copy);
    return copy;
}

TEST(every_format_takes_any_trace_and_text_formats_stay_utf8) {
    for (int round = 0; round < 25; round++) {
        rr_trace *whole = random_trace(), *damaged = damaged_copy(whole);
        rr_trace *trace = round % 2 ? whole : damaged;
        rr_export_options options = random_options(trace);
        for (options.format = 0; options.format < RR_EXPORT_FORMATS; options.format++) {
            check_note("round %d, %s", round, rr_export_format_name(options.format));
            int fd = scratch_file();
            rr_error error;
            rr_reading reading = rr_reading_begin(trace);
            CHECK(rr_export(&reading, &options, fd, &error));
            rr_reading_end(&reading);
            rr_buffer written = {0};
            read_file(fd, &written);
            if (options.format != RR_EXPORT_PERFETTO && options.format != RR_EXPORT_PPROF)
                CHECK(is_utf8(rr_buffer_bytes(&written)));
            rr_buffer_free(&written);
            close(fd);
        }
        rr_trace_close(whole);
        rr_trace_close(damaged);
    }
}

TEST(a_failed_write_is_an_error_with_its_cause) {
    rr_trace *trace = random_trace();
    int full = open("/dev/full", O_WRONLY);
    for (rr_export_format format = 0; format < RR_EXPORT_FORMATS; format++) {
        rr_error error;
        rr_reading reading = rr_reading_begin(trace);
        CHECK(!rr_export(&reading, &(rr_export_options){.format = format}, full, &error));
        rr_reading_end(&reading);
        CHECK_EQ(errno, ENOSPC);
        CHECK_TEXT(error.message, "cannot write the export: No space left on device");
    }
    close(full);
    rr_trace_close(trace);
}

static rr_trace *trace_of_two_counter_values(void) {
    int fd = scratch_file();
    rr_writer *writer = rr_writer_new(fd, 0);
    uint32_t process = rr_writer_process(writer, 42, (rr_bytes){0});
    rr_stack states = {.track = rr_writer_track(writer, rr_writer_thread(writer, process, 1), true, 0)};
    uint32_t name = rr_writer_name(writer, RR_KIND_COUNTER, rr_bytes_of("heap"), (rr_bytes){0}, 0);
    rr_stream stream;
    rr_stream_init(&stream, writer, process, 0);
    rr_stream_use(&stream, &states);
    for (int64_t at = 1; at <= 2; at++) {
        uint8_t room[32];
        rr_details details = RR_DETAILS_IN(room);
        rr_details_int(&details, "value", at * 7);
        rr_stream_instant(&stream, at * 1500, name, 0, rr_details_bytes(&details));
    }
    rr_stream_end(&stream, 4000);
    rr_stack_free(&states);
    CHECK_EQ(rr_writer_close(writer), 0);
    return open_trace(fd);
}

static bool export_holds(rr_trace *trace, rr_export_format format, const char *part) {
    int fd = scratch_file();
    rr_error error;
    rr_reading reading = rr_reading_begin(trace);
    CHECK(rr_export(&reading, &(rr_export_options){.format = format}, fd, &error));
    rr_reading_end(&reading);
    rr_buffer written = {0};
    read_file(fd, &written);
    bool found = memmem(written.data, written.size, part, strlen(part));
    rr_buffer_free(&written);
    close(fd);
    return found;
}

TEST(values_are_exported_as_counters) {
    rr_trace *trace = trace_of_two_counter_values();
    CHECK(export_holds(trace, RR_EXPORT_CHROME,
                       "\"pid\":42,\"tid\":0,\"ts\":1.5,\"ph\":\"C\",\"args\":{\"value\":7}}"));
    CHECK(export_holds(trace, RR_EXPORT_CHROME, "\"ts\":3,\"ph\":\"C\",\"args\":{\"value\":14}}"));
    /* The type COUNTER, the first counter's track, and 14 as counter_value. */
    CHECK(export_holds(trace, RR_EXPORT_PERFETTO, "\x48\x04\x58\x80\x80\x80\x80\x80\x40\xf0\x01\x0e"));
    /* Firefox takes the changes. */
    CHECK(export_holds(trace, RR_EXPORT_FIREFOX, "\"count\":[0.0,7.0,7.0]"));
    rr_trace_close(trace);
}

TEST(the_longest_ending_picks_the_format) {
    static const char *const cases[][2] = {{"a.json", "chrome"},
                                           {"a.speedscope.json", "speedscope"},
                                           {"A.FIREFOX.JSON", "firefox"},
                                           {"a.pb.gz", "pprof"},
                                           {"a.json/b.pftrace", "perfetto"},
                                           {".folded", "folded"},
                                           {"json", ""},
                                           {"a.rrtrace", ""},
                                           {"", ""}};
    for (size_t at = 0; at < RR_COUNT(cases); at++) {
        rr_export_format format;
        CHECK_TEXT(rr_export_format_for(cases[at][0], &format) ? rr_export_format_name(format) : "",
                   cases[at][1]);
    }
}
