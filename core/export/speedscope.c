/* speedscope's own JSON: an evented profile for each fiber, and one for each thread's states. */
#include "export/format.h"
#include "export/spool.h"

typedef struct {
    rr_spool events; /* by track */
} speedscope;

static void begin(rr_job *job) {
    ((speedscope *)job->state)->events.out = &job->out;
}

RR_INLINE void add_event(rr_job *job, const rr_slice *slice, const char *type, int64_t time) {
    rr_json *json = rr_spool_item(&((speedscope *)job->state)->events, slice->track);
    rr_json_object(json, NULL);
    rr_json_word(json, "type", type);
    rr_json_int(json, "frame", rr_job_frame(job, slice->name));
    rr_json_int(json, "at", time);
    rr_json_end_object(json);
}

static void enter(rr_job *job, rr_slice *slice) {
    add_event(job, slice, "O", slice->start);
}

static void leave(rr_job *job, rr_slice *slice) {
    add_event(job, slice, "C", slice->end);
}

static void write_frames(rr_job *job) {
    rr_json *json = &job->out.json;
    rr_json_array(json, "frames");
    for (size_t at = 0; at < job->frames.count; at++) {
        const rr_name *name = rr_job_name(job, job->frames.items[at]);
        rr_json_new_line(json);
        rr_json_object(json, NULL);
        rr_json_text(json, "name", rr_job_title(job, job->frames.items[at]));
        if (name->path[0]) rr_json_string(json, "file", name->path);
        if (name->line) rr_json_int(json, "line", name->line);
        rr_json_end_object(json);
        rr_output_pass(&job->out);
    }
    rr_json_end_array(json);
}

static void write_profile(rr_job *job, rr_spool *events, uint32_t track) {
    rr_json *json = &job->out.json;
    rr_buffer name = {0};
    rr_bytes title = rr_job_lane_title(job, (rr_export_lane){.track = track});
    if (job->trace->processes.count > 1)
        rr_buffer_printf(&name, "pid %u: ", rr_trace_process_of(job->trace, track)->pid);
    rr_buffer_append(&name, title.data, title.size);
    rr_json_new_line(json);
    rr_json_object(json, NULL);
    rr_json_word(json, "type", "evented");
    rr_json_word(json, "unit", "nanoseconds");
    rr_json_text(json, "name", rr_buffer_bytes(&name));
    rr_json_int(json, "startValue", job->from);
    rr_json_int(json, "endValue", job->to);
    rr_spool_write(events, "events", track);
    rr_json_end_object(json);
    rr_buffer_free(&name);
}

static void end(rr_job *job) {
    rr_spool *events = &((speedscope *)job->state)->events;
    rr_json *json = &job->out.json;
    rr_json_object(json, NULL);
    rr_json_word(json, "$schema", "https://www.speedscope.app/file-format-schema.json");
    rr_json_word(json, "exporter", "rrtrace");
    rr_json_object(json, "shared");
    write_frames(job);
    rr_json_end_object(json);
    rr_json_array(json, "profiles");
    /* The viewer opens the first profile, so calls come before states. */
    for (int states = 0; states < 2; states++)
        for (uint32_t track = 0; track < job->trace->tracks.count; track++)
            if (job->trace->tracks.items[track].states == states && rr_spool_count(events, track))
                write_profile(job, events, track);
    rr_json_end_array(json);
    rr_json_end_object(json);
    rr_json_end_line(json);
    rr_spool_free(events);
}

const rr_format rr_speedscope = {
    .name = "speedscope",
    .endings = {".speedscope.json", ".speedscope"},
    .viewer = "speedscope",
    .too_big = RR_TOO_BIG_FOR_A_BROWSER,
    .state_size = sizeof(speedscope),
    .begin = begin,
    .enter = enter,
    .leave = leave,
    .end = end,
};
