#include "traces.h"

#include <stdio.h>
#include <unistd.h>

#include "analysis/describe_json.h"
#include "base/text.h"
#include "trace/format/file.h"
#include "trace/read/open.h"
#include "wire/details.h"

void add_stack_detail(rr_details *details, const char *label, uint32_t stack) {
    uint8_t number[RR_VARINT_MAX];
    rr_bytes bytes = {number, (size_t)(rr_varint_put(number, stack) - number)};
    rr_details_add(details, &(rr_detail){RR_DETAIL_STACK, rr_bytes_of(label), .bytes = bytes});
}

int scratch_file(void) {
    FILE *file = tmpfile();
    CHECK(file);
    int fd = dup(fileno(file));
    fclose(file);
    return fd;
}

void read_file(int fd, rr_buffer *out) {
    size_t size = (size_t)lseek(fd, 0, SEEK_END);
    CHECK_EQ(pread(fd, rr_buffer_reserve(out, size), size, 0), size);
    out->size += size;
}

rr_trace *open_trace(int fd) {
    rr_error error;
    rr_trace *trace = rr_trace_follow(fd, "the trace", &error);
    if (!trace) check_fail(__FILE__, __LINE__, "%s", error.message);
    return trace;
}

rr_trace *open_bytes(rr_bytes file, rr_error *error) {
    int fd = scratch_file();
    CHECK(rr_file_write(fd, file));
    return rr_trace_follow(fd, "the trace", error);
}

size_t walk_trace(const rr_trace *trace, const rr_visitor *visitor, void *context) {
    rr_reading reading = rr_reading_begin(trace);
    rr_reading_walk(&reading, visitor, context);
    size_t warnings = reading.warnings.count;
    rr_reading_end(&reading);
    return warnings;
}

bool is_utf8(rr_bytes text) {
    for (size_t at = 0, size; at < text.size; at += size) {
        uint32_t character;
        size = rr_utf8_next((rr_bytes){text.data + at, text.size - at}, &character);
        if (size == 0) return false;
    }
    return true;
}

typedef struct {
    const rr_trace *trace;
    uint64_t open, seen;
    rr_buffer text;
} auditor;

static void audit_span(auditor *auditor, const rr_span *span) {
    const rr_trace *trace = auditor->trace;
    CHECK(span->name < trace->names.count);
    CHECK(span->track < trace->tracks.count);
    CHECK(span->start >= 0 && span->start <= span->end && span->end <= trace->duration);
    CHECK(span->depth == 0 || (span[-1].depth == span->depth - 1 && span[-1].start <= span->start));
    auditor->text.size = 0;
    rr_describe_details_json(&(rr_json){.out = &auditor->text}, trace, span->details);
    CHECK(is_utf8(rr_buffer_bytes(&auditor->text)));
}

static void audit_enter(void *context, rr_span *span) {
    auditor *auditor = context;
    audit_span(auditor, span);
    CHECK_EQ(span->user, 0);
    span->user = ++auditor->open;
}

static void audit_instant(void *context, rr_span *span) {
    audit_span(context, span);
    ((auditor *)context)->seen++;
}

static void audit_leave(void *context, rr_span *span) {
    audit_instant(context, span);
    CHECK(span->user);
    ((auditor *)context)->open--;
    CHECK(span->away_ns >= 0 && span->callee_ns >= 0 && span->callee_ns <= span->nested_ns);
    CHECK(span->away_ns + span->nested_ns <= span->end - span->start);
}

static void audit_tables(const rr_trace *trace) {
    for (size_t at = 0; at < trace->names.count; at++) {
        const rr_name *name = &trace->names.items[at];
        CHECK(name->kind < RR_KIND_COUNT && is_utf8(rr_bytes_of(name->text)) &&
              is_utf8(rr_bytes_of(name->path)));
    }
    for (size_t at = 0; at < trace->threads.count; at++) {
        const rr_thread *thread = &trace->threads.items[at];
        CHECK(thread->process < trace->processes.count && is_utf8(rr_bytes_of(thread->name)));
    }
    for (size_t at = 0; at < trace->notes.count; at++) {
        const rr_note *note = &trace->notes.items[at];
        CHECK(note->process < trace->processes.count && is_utf8(rr_bytes_of(note->text)) &&
              is_utf8(rr_bytes_of(note->code)));
    }
    for (uint32_t stack = 1; stack <= trace->stacks.count; stack++) {
        const rr_stack_entry *top = rr_trace_stack(trace, stack);
        CHECK(!top || (top->caller < stack && top->name < trace->names.count));
    }
    for (size_t at = 0; at < trace->tracks.count; at++)
        CHECK(trace->tracks.items[at].thread < trace->threads.count);
}

static void count_enter(void *stats, rr_span *span) {
    if (!rr_stats_enter_usual(stats, span)) rr_stats_enter(stats, span);
}

static void count_leave(void *stats, rr_span *span) {
    if (!rr_stats_leave_usual(stats, span)) rr_stats_leave(stats, span);
}

void collect_stats(rr_stats *stats, rr_trace *trace) {
    walk_trace(trace, &(rr_visitor){.enter = count_enter, .leave = count_leave}, stats);
}

uint64_t audit(rr_trace *trace) {
    static const rr_visitor visitor = {.enter = audit_enter, .leave = audit_leave, .instant = audit_instant};
    audit_tables(trace);
    auditor auditor = {.trace = trace};
    walk_trace(trace, &visitor, &auditor);
    CHECK_EQ(auditor.open, 0);
    uint64_t seen = auditor.seen;

    rr_walker *walker = rr_walker_new(trace, &visitor, &auditor);
    rr_error error;
    for (size_t at = trace->chunks.count; at--;) rr_walker_chunk(walker, at, &error);
    rr_walker_finish(walker);
    CHECK_EQ(auditor.open, 0);
    rr_walker_free(walker);
    rr_buffer_free(&auditor.text);

    rr_stats stats = {0};
    collect_stats(&stats, trace);
    for (size_t at = 0; at < stats.names.count; at++) {
        const rr_histogram *durations = &stats.names.items[at].durations;
        if (durations->count) CHECK(rr_histogram_percentile(durations, 99) <= durations->max);
    }
    rr_stats_free(&stats);
    return seen;
}

typedef struct {
    const rr_trace *trace;
    rr_buffer *tracks;
} outliner;

/* `user` marks a span whose bracket has been opened. */
static rr_buffer *begin_item(outliner *outliner, rr_span *span, const char *sign) {
    rr_buffer *out = &outliner->tracks[span->track];
    if (span->depth && span[-1].user++ == 0)
        rr_buffer_byte(out, '(');
    else if (out->size)
        rr_buffer_byte(out, ' ');
    rr_buffer_printf(out, "%s%s", sign, outliner->trace->names.items[span->name].text);
    return out;
}

static void end_item(outliner *outliner, const rr_span *span) {
    rr_buffer *out = &outliner->tracks[span->track];
    if (span->user) rr_buffer_byte(out, ')');
    rr_buffer_printf(out, "%s%s%s", span->flags & RR_SPAN_CLIPPED ? "<" : "",
                     span->flags & RR_SPAN_CUT ? "!" : "", span->flags & RR_SPAN_OPEN ? "+" : "");
    if (span->details.size == 0) return;
    rr_json json = {.out = out};
    rr_json_object(&json, NULL);
    rr_describe_details_json(&json, outliner->trace, span->details);
    rr_json_end_object(&json);
}

static void outline_enter(void *context, rr_span *span) {
    begin_item(context, span, "");
}

static void outline_leave(void *context, rr_span *span) {
    end_item(context, span);
}

static void outline_instant(void *context, rr_span *span) {
    if (((outliner *)context)->trace->names.items[span->name].kind == RR_KIND_THREAD) return;
    begin_item(context, span, "*");
    end_item(context, span);
}

const char *outline(rr_trace *trace) {
    static rr_buffer all;
    outliner outliner = {trace, rr_alloc(trace->tracks.count * sizeof(rr_buffer))};
    walk_trace(trace,
               &(rr_visitor){.enter = outline_enter, .leave = outline_leave, .instant = outline_instant},
               &outliner);
    all.size = 0;
    for (rr_buffer *track = outliner.tracks; track < outliner.tracks + trace->tracks.count; track++) {
        if (track->size) rr_buffer_printf(&all, "%s%s", all.size ? " | " : "", rr_buffer_terminated(track));
        rr_buffer_free(track);
    }
    free(outliner.tracks);
    return rr_buffer_terminated(&all);
}
