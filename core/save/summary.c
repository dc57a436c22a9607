#include "save/summary.h"

#include "analysis/describe.h"
#include "base/text.h"
#include "trace/read/open.h"
#include "why/overview.h"
#include "why/why.h"

enum { TESTS_SHOWN = 5, LINES_SHOWN = 5, TIME_COLUMNS = 9, SOURCE_BYTES = 80, LEAST_PERCENT = 1 };

/* All that must be released is here, since running out of memory jumps over the code that took it. */
typedef struct job job;
struct job {
    const char *path;
    void (*write)(job *);
    rr_buffer *out;
    rr_trace *trace;
    rr_reading reading;
    rr_line_texts sources;
    rr_why_options options;
    rr_why why;
    rr_why_overview overview;
};

static void run(void *data) {
    job *job = data;
    rr_error error;
    job->trace = rr_trace_open(job->path, &error);
    if (!job->trace) return;
    job->reading = rr_reading_begin(job->trace);
    job->why = rr_why_collect(&job->reading, &job->options);
    job->write(job);
}

static void summarize(job *job) {
    size_t before = job->out->size;
    if (!rr_survive_no_memory(run, job)) job->out->size = before;
    rr_why_overview_free(&job->overview);
    rr_why_free(&job->why);
    rr_line_texts_free(&job->sources);
    rr_reading_end(&job->reading);
    if (job->trace) rr_trace_close(job->trace);
}

static void write_sentence(job *job) {
    if (job->why.units.count) rr_text_terminal(job->out, rr_bytes_of(job->why.units.items[0].sentence));
}

void rr_summary_sentence(rr_buffer *out, const char *path) {
    summarize(&(job){.path = path, .write = write_sentence, .out = out});
}

static void write_line(rr_buffer *out, const rr_common_finding *line, int64_t total_ns) {
    rr_describe_duration(out, TIME_COLUMNS, "", line->sum.ns);
    rr_buffer_printf(out, " %3.0f%% in %s %s  ", 100.0 * (double)line->sum.ns / (double)RR_MAX(total_ns, 1),
                     rr_text_count(line->units).text, line->units == 1 ? "test" : "tests");
    rr_text_terminal(out, rr_bytes_of(line->sum.place));
    if (line->sum.source[0]) rr_buffer_string(out, "  ");
    rr_bytes source = rr_utf8_prefix(rr_bytes_of(line->sum.source), SOURCE_BYTES);
    rr_text_terminal(out, source);
    if (line->sum.source[source.size]) rr_buffer_string(out, "…");
    rr_buffer_byte(out, '\n');
}

static void write_suite(job *job) {
    rr_why_overview *tests = &job->overview;
    for (size_t at = 0; at < job->why.units.count; at++) {
        const rr_why_unit *unit = &job->why.units.items[at];
        if (strcmp(unit->kind, "test") != 0) continue;
        if (!tests->units) rr_buffer_string(job->out, "The slowest tests:\n");
        rr_why_overview_add(tests, unit, job->path);
        if (tests->units > TESTS_SHOWN) continue;
        rr_buffer_string(job->out, "  ");
        rr_text_terminal(job->out, rr_bytes_of(unit->sentence));
        rr_buffer_byte(job->out, '\n');
    }
    rr_why_overview_finish(tests);
    for (size_t at = 0; at < RR_MIN(tests->lines.all.count, (size_t)LINES_SHOWN); at++) {
        const rr_common_finding *line = &tests->lines.all.items[at];
        if (line->sum.ns < tests->total_ns / 100 * LEAST_PERCENT) break;
        if (at == 0) rr_buffer_string(job->out, "\nThe lines that cost the suite most:\n");
        write_line(job->out, line, tests->total_ns);
    }
}

void rr_summary_of_suite(rr_buffer *out, const char *path) {
    job job = {.path = path, .write = write_suite, .out = out};
    job.options = (rr_why_options){.lines = true, .sources = &job.sources};
    summarize(&job);
}
