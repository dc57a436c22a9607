/* speedscope's own JSON: an evented profile for each fiber, and one for each thread's states. */
#include "base/text.h"
#include "export/format.h"
#include "export/spool.h"

typedef struct {
    rr_spool events; /* by track */
} speedscope;

static void begin(rr_job *job) {
    ((speedscope *)job->state)->events.out = &job->out;
}

static void add_event(rr_job *job, const rr_slice *slice, const char *opening, int64_t time) {
    rr_buffer *out = rr_spool_item(&((speedscope *)job->state)->events, slice->track);
    rr_buffer_string(out, opening);
    rr_buffer_decimal(out, rr_job_frame(job, slice->name));
    rr_buffer_string(out, ",\"at\":");
    rr_buffer_decimal(out, time);
    rr_buffer_byte(out, '}');
}

static void enter(rr_job *job, rr_slice *slice) {
    add_event(job, slice, "{\"type\":\"O\",\"frame\":", slice->start);
}

static void leave(rr_job *job, rr_slice *slice) {
    add_event(job, slice, "{\"type\":\"C\",\"frame\":", slice->end);
}

static void write_frames(rr_job *job) {
    rr_buffer *out = &job->out.bytes;
    for (size_t at = 0; at < job->frames.count; at++) {
        const rr_name *name = rr_job_name(job, job->frames.items[at]);
        rr_buffer_string(out, at ? ",\n{\"name\":" : "\n{\"name\":");
        rr_text_json(out, rr_job_title(job, job->frames.items[at]));
        if (name->path[0]) {
            rr_buffer_string(out, ",\"file\":");
            rr_text_json(out, rr_bytes_of(name->path));
        }
        if (name->line) rr_buffer_printf(out, ",\"line\":%u", name->line);
        rr_buffer_byte(out, '}');
        rr_output_pass(&job->out);
    }
}

static void write_profile(rr_job *job, rr_spool *events, uint32_t track) {
    rr_buffer *out = &job->out.bytes, name = {0};
    rr_bytes title = rr_job_lane_title(job, (rr_export_lane){.track = track});
    if (job->trace->processes.count > 1)
        rr_buffer_printf(&name, "pid %u: ", rr_trace_process_of(job->trace, track)->pid);
    rr_buffer_append(&name, title.data, title.size);
    rr_buffer_string(out, "\n{\"type\":\"evented\",\"unit\":\"nanoseconds\",\"name\":");
    rr_text_json(out, rr_buffer_bytes(&name));
    rr_buffer_printf(out, ",\"startValue\":%lld,\"endValue\":%lld", (long long)job->from, (long long)job->to);
    rr_spool_write(events, ",\"events\":", track);
    rr_buffer_byte(out, '}');
    rr_buffer_free(&name);
}

static void end(rr_job *job) {
    rr_spool *events = &((speedscope *)job->state)->events;
    rr_buffer *out = &job->out.bytes;
    rr_buffer_string(out, "{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
                          "\"exporter\":\"rrtrace\",\"shared\":{\"frames\":[");
    write_frames(job);
    rr_buffer_string(out, "]},\"profiles\":[");
    /* The viewer opens the first profile, so calls come before states. */
    size_t written = 0;
    for (int states = 0; states < 2; states++) {
        for (uint32_t track = 0; track < job->trace->tracks.count; track++) {
            if (job->trace->tracks.items[track].states != states || !rr_spool_count(events, track)) continue;
            if (written++) rr_buffer_byte(out, ',');
            write_profile(job, events, track);
        }
    }
    rr_buffer_string(out, "]}\n");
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
