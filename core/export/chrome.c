/* The Trace Event Format, the JSON of Chrome's DevTools and of chrome://tracing. Each lane is a thread. */
#include "analysis/describe_json.h"
#include "export/format.h"

enum { MICROSECOND_DIGITS = 3 };

typedef struct {
    RR_ARRAY(rr_buffer) openings; /* by frame: the members that depend on the name alone */
} chrome;

static rr_json *next_event(rr_job *job) {
    rr_json *json = &job->out.json;
    rr_json_new_line(json);
    rr_json_object(json, NULL);
    return json;
}

static void add_title(rr_job *job, const char *what, uint32_t pid, uint64_t tid, rr_bytes title) {
    rr_json *json = next_event(job);
    rr_json_word(json, "name", what);
    rr_json_word(json, "cat", "__metadata");
    rr_json_word(json, "ph", "M");
    rr_json_int(json, "pid", pid);
    rr_json_int(json, "tid", (int64_t)tid);
    rr_json_scaled(json, "ts", job->from, MICROSECOND_DIGITS);
    rr_json_object(json, "args");
    rr_json_text(json, "name", title);
    rr_json_end_object(json);
    rr_json_end_object(json);
}

static rr_bytes opening_of(rr_job *job, uint32_t name) {
    uint32_t frame = rr_job_frame(job, name);
    rr_buffer *opening = RR_AT(((chrome *)job->state)->openings, frame);
    if (opening->size == 0) {
        rr_json members = {.out = opening};
        rr_json_text(&members, "name", rr_job_title(job, name));
        rr_json_word(&members, "cat", rr_job_category(job, name));
    }
    return rr_buffer_bytes(opening);
}

static uint64_t tid_of(rr_job *job, const rr_slice *slice) {
    rr_export_lane lane = rr_job_lane(job, slice->track, slice->depth);
    if (lane.fresh)
        add_title(job, "thread_name", rr_trace_process_of(job->trace, slice->track)->pid, lane.id,
                  rr_job_lane_title(job, lane));
    return lane.id;
}

static rr_json *begin_event(rr_job *job, const rr_slice *slice, uint64_t tid) {
    rr_json *json = next_event(job);
    rr_json_insert(json, opening_of(job, slice->name));
    rr_json_int(json, "pid", rr_trace_process_of(job->trace, slice->track)->pid);
    rr_json_int(json, "tid", (int64_t)tid);
    rr_json_scaled(json, "ts", slice->start, MICROSECOND_DIGITS);
    return json;
}

static void end_event(rr_job *job, const rr_slice *slice) {
    rr_json *json = &job->out.json;
    rr_bytes details = rr_job_details(job, slice);
    if (details.size) {
        rr_json_object(json, "args");
        rr_describe_details_json(json, job->trace, details);
        rr_json_end_object(json);
    }
    rr_json_end_object(json);
}

static void begin(rr_job *job) {
    rr_json_object(&job->out.json, NULL);
    rr_json_array(&job->out.json, "traceEvents");
    for (size_t at = 0; at < job->trace->processes.count; at++) {
        const rr_process *process = &job->trace->processes.items[at];
        add_title(job, "process_name", process->pid, 0, rr_job_process_title(job, process));
    }
}

/* DevTools adds `ts` and `dur` as doubles, and drops a slice that then overlaps its neighbour by a rounding
 * error. So where a slice can end just as another does or begins, `dur` is the double that makes the sum
 * exact. */
static void add_duration(const rr_job *job, rr_json *json, const rr_slice *slice) {
    double start = (double)slice->start / 1000, end = (double)slice->end / 1000;
    bool touches = slice->flags || job->trace->tracks.items[slice->track].states;
    if (touches && start + (double)(slice->end - slice->start) / 1000 != end)
        rr_json_float(json, "dur", end - start);
    else
        rr_json_scaled(json, "dur", slice->end - slice->start, MICROSECOND_DIGITS);
}

static void leave(rr_job *job, rr_slice *slice) {
    rr_json *json = begin_event(job, slice, tid_of(job, slice));
    rr_json_word(json, "ph", "X");
    add_duration(job, json, slice);
    end_event(job, slice);
}

/* Viewers draw each of a counter's args as a series, so it has no others. */
static void add_counter(rr_job *job, const rr_slice *slice, const rr_detail *value) {
    rr_json *json = begin_event(job, slice, 0);
    rr_json_word(json, "ph", "C");
    rr_json_object(json, "args");
    if (value->type == RR_DETAIL_INT)
        rr_json_int(json, "value", value->number);
    else
        rr_json_float(json, "value", value->real);
    rr_json_end_object(json);
    rr_json_end_object(json);
}

static void instant(rr_job *job, rr_slice *slice) {
    rr_detail value;
    if (rr_job_counter_value(job, slice, &value)) {
        add_counter(job, slice, &value);
        return;
    }
    rr_json *json = begin_event(job, slice, tid_of(job, slice));
    rr_json_word(json, "ph", "I");
    rr_json_word(json, "s",
                 rr_kind_has(rr_job_name(job, slice->name)->kind, RR_TRAIT_PROCESS_WIDE) ? "p" : "t");
    end_event(job, slice);
}

static void add_note(rr_job *job, const rr_note *note) {
    rr_json *json = next_event(job);
    rr_json_string(json, "name", note->text);
    rr_json_word(json, "cat", "note");
    rr_json_int(json, "pid", job->trace->processes.items[note->process].pid);
    rr_json_int(json, "tid", 0);
    rr_json_word(json, "ph", "I");
    rr_json_word(json, "s", "p");
    rr_json_scaled(json, "ts", job->from, MICROSECOND_DIGITS);
    rr_json_end_object(json);
}

static void end(rr_job *job) {
    rr_json *json = &job->out.json;
    for (size_t at = 0; at < job->trace->notes.count; at++) add_note(job, &job->trace->notes.items[at]);
    rr_json_end_line(json);
    rr_json_end_array(json);
    rr_json_word(json, "displayTimeUnit", "ns");
    rr_json_end_object(json);
    rr_json_end_line(json);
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
