/* The Trace Event Format, the JSON of Chrome's DevTools and of chrome://tracing. Each lane is a thread. */
#include "analysis/describe.h"
#include "base/text.h"
#include "export/format.h"

enum { MICROSECOND_DIGITS = 3 };

typedef struct {
    RR_ARRAY(rr_buffer) openings; /* by frame: the members that depend on the name alone */
    bool has_events;
} chrome;

static rr_buffer *next_event(rr_job *job) {
    chrome *chrome = job->state;
    rr_buffer_string(&job->out.bytes, chrome->has_events ? ",\n" : "\n");
    chrome->has_events = true;
    return &job->out.bytes;
}

static void add_title(rr_job *job, const char *what, uint32_t pid, uint64_t tid, rr_bytes title) {
    rr_buffer *out = next_event(job);
    rr_buffer_printf(
        out, "{\"name\":\"%s\",\"cat\":\"__metadata\",\"ph\":\"M\",\"pid\":%u,\"tid\":%llu,\"ts\":", what,
        pid, (unsigned long long)tid);
    rr_put_time(out, job->from, MICROSECOND_DIGITS);
    rr_buffer_string(out, ",\"args\":{\"name\":");
    rr_text_json(out, title);
    rr_buffer_string(out, "}}");
}

static void begin_event(rr_job *job, const rr_slice *slice) {
    uint32_t pid = rr_trace_process_of(job->trace, slice->track)->pid;
    rr_export_lane lane = rr_job_lane(job, slice->track, slice->depth);
    if (lane.fresh) add_title(job, "thread_name", pid, lane.id, rr_job_lane_title(job, lane));

    uint32_t frame = rr_job_frame(job, slice->name);
    rr_buffer *opening = RR_AT(((chrome *)job->state)->openings, frame);
    if (opening->size == 0) {
        rr_buffer_string(opening, "{\"name\":");
        rr_text_json(opening, rr_job_title(job, slice->name));
        rr_buffer_printf(opening, ",\"cat\":\"%s\",\"pid\":", rr_job_category(job, slice->name));
    }
    rr_buffer *out = next_event(job);
    rr_buffer_append(out, opening->data, opening->size);
    rr_buffer_decimal(out, pid);
    rr_buffer_string(out, ",\"tid\":");
    rr_buffer_decimal(out, (int64_t)lane.id);
    rr_buffer_string(out, ",\"ts\":");
    rr_put_time(out, slice->start, MICROSECOND_DIGITS);
}

static void end_event(rr_job *job, const rr_slice *slice) {
    rr_buffer *out = &job->out.bytes;
    rr_bytes details = rr_job_details(job, slice);
    if (details.size) {
        rr_buffer_string(out, ",\"args\":");
        size_t first_comma = out->size;
        rr_describe_json(out, job->trace, details);
        out->data[first_comma] = '{';
        rr_buffer_byte(out, '}');
    }
    rr_buffer_byte(out, '}');
}

static void begin(rr_job *job) {
    rr_buffer_string(&job->out.bytes, "{\"traceEvents\":[");
    for (size_t at = 0; at < job->trace->processes.count; at++) {
        const rr_process *process = &job->trace->processes.items[at];
        add_title(job, "process_name", process->pid, 0, rr_job_process_title(job, process));
    }
}

static void leave(rr_job *job, rr_slice *slice) {
    begin_event(job, slice);
    rr_buffer_string(&job->out.bytes, ",\"ph\":\"X\",\"dur\":");
    rr_put_time(&job->out.bytes, slice->end - slice->start, MICROSECOND_DIGITS);
    end_event(job, slice);
}

static void instant(rr_job *job, rr_slice *slice) {
    bool gap = rr_job_name(job, slice->name)->kind == RR_KIND_GAP;
    begin_event(job, slice);
    rr_buffer_string(&job->out.bytes, gap ? ",\"ph\":\"I\",\"s\":\"p\"" : ",\"ph\":\"I\",\"s\":\"t\"");
    end_event(job, slice);
}

static void add_note(rr_job *job, const rr_note *note) {
    rr_buffer *out = next_event(job);
    rr_buffer_string(out, "{\"name\":");
    rr_text_json(out, rr_bytes_of(note->text));
    rr_buffer_printf(out, ",\"cat\":\"note\",\"pid\":%u,\"tid\":0,\"ph\":\"I\",\"s\":\"p\",\"ts\":",
                     job->trace->processes.items[note->process].pid);
    rr_put_time(out, job->from, MICROSECOND_DIGITS);
    rr_buffer_byte(out, '}');
}

static void end(rr_job *job) {
    for (size_t at = 0; at < job->trace->notes.count; at++) add_note(job, &job->trace->notes.items[at]);
    rr_buffer_string(&job->out.bytes, "\n],\"displayTimeUnit\":\"ns\"}\n");
    chrome *chrome = job->state;
    for (size_t at = 0; at < chrome->openings.count; at++) rr_buffer_free(&chrome->openings.items[at]);
    free(chrome->openings.items);
}

const rr_format rr_chrome = {
    .name = "chrome",
    .endings = {".json"},
    .viewer = "a browser",
    .too_big = RR_TOO_BIG_FOR_A_BROWSER,
    .state_size = sizeof(chrome),
    .begin = begin,
    .leave = leave,
    .instant = instant,
    .end = end,
};
