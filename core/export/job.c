#include "export/job.h"

#include <math.h>

#include "analysis/describe.h"
#include "analysis/sample.h"
#include "base/text.h"

enum { LANE_DEPTH = 250, MOST_OWN_CALLERS = 8, MOST_OTHER_CALLERS = 3 };

static const rr_name fixed_names[] = {{.text = "(switched out)", .path = ""},
                                      {.text = "(deeper calls)", .path = ""},
                                      {.text = "(sampled)", .path = ""}};

/* Fibers are numbered as they are met. */
static uint64_t rank(const rr_track *track) {
    return track->states ? UINT64_MAX : track->fiber ? track->fiber : UINT64_MAX - 1;
}

static void make_room_for_samples(rr_job *job) {
    const rr_trace *trace = job->trace;
    for (size_t at = 0; at < trace->names.count; at++)
        job->added_names[RR_COUNT(fixed_names) + at] =
            (rr_name){RR_KIND_SAMPLE, 0, trace->names.items[at].text, trace->names.items[at].path};
    size_t count = trace->tracks.count;
    job->with_twins = *trace;
    job->with_twins.tracks.count = 2 * count;
    job->with_twins.tracks.items = rr_alloc(2 * count * sizeof(rr_track));
    for (size_t at = 0; at < count; at++) {
        job->with_twins.tracks.items[at] = job->with_twins.tracks.items[count + at] = trace->tracks.items[at];
        job->with_twins.tracks.items[count + at].states = false;
    }
    job->trace = &job->with_twins;
}

void rr_job_init(rr_job *job, rr_reading *reading, const rr_export_options *options) {
    const rr_trace *trace = reading->trace;
    bool has_samples = !options->no_samples && rr_has_samples(trace);
    size_t added = RR_COUNT(fixed_names) + (has_samples ? trace->names.count : 0);
    *job = (rr_job){
        .reading = reading,
        .trace = trace,
        .options = options,
        .from = options->from,
        .to = options->to ? RR_MIN(options->to, trace->duration) : trace->duration,
        .away_name = (uint32_t)trace->names.count,
        .deeper_name = (uint32_t)trace->names.count + 1,
        .sampled_name = (uint32_t)trace->names.count + 2,
        .has_samples = has_samples,
        .stack_frames = rr_frames_of(trace, NULL),
        .added_names = rr_alloc(added * sizeof(rr_name)),
        .frame_of_name = rr_alloc((trace->names.count + added) * sizeof(uint32_t)),
        .main_track_of_thread = rr_alloc(trace->threads.count * sizeof(uint32_t)),
    };
    const rr_track *tracks = trace->tracks.items;
    for (uint32_t at = 0; at < trace->tracks.count; at++) {
        uint32_t *best = &job->main_track_of_thread[tracks[at].thread];
        if (!*best || rank(&tracks[at]) < rank(&tracks[*best - 1])) *best = at + 1;
    }
    for (size_t at = 0; at < trace->processes.count; at++)
        job->highest_pid = RR_MAX(job->highest_pid, trace->processes.items[at].pid);
    memcpy(job->added_names, fixed_names, sizeof fixed_names);
    if (has_samples) make_room_for_samples(job);
}

void rr_job_free(rr_job *job) {
    free(job->frames.items);
    free(job->added_names);
    free(job->with_twins.tracks.items);
    rr_frames_free(&job->stack_frames);
    free(job->frame_of_name);
    free(job->main_track_of_thread);
    rr_map_free(&job->lanes);
    rr_buffer_free(&job->text);
    rr_buffer_free(&job->details);
}

const rr_name *rr_job_name(const rr_job *job, uint32_t name) {
    return name < job->away_name ? &job->trace->names.items[name] : &job->added_names[name - job->away_name];
}

uint32_t rr_job_sampled_name(const rr_job *job, uint32_t frame) {
    return job->away_name + (uint32_t)RR_COUNT(fixed_names) + job->stack_frames.methods[frame];
}

const char *rr_job_category(const rr_job *job, uint32_t name) {
    return name == job->away_name ? "fiber" : rr_kind_label(rr_job_name(job, name)->kind);
}

uint32_t rr_job_frame(rr_job *job, uint32_t name) {
    if (!job->frame_of_name[name]) {
        *RR_PUSH(job->frames) = name;
        job->frame_of_name[name] = (uint32_t)job->frames.count;
    }
    return job->frame_of_name[name] - 1;
}

uint32_t rr_job_main_track(const rr_job *job, uint32_t track) {
    return job->main_track_of_thread[job->trace->tracks.items[track].thread] - 1;
}

rr_export_lane rr_job_lane(rr_job *job, uint32_t track, uint32_t depth) {
    rr_export_lane lane = {.track = track, .first_depth = depth - depth % LANE_DEPTH};
    uint64_t key = (uint64_t)lane.first_depth << 32 | track;
    lane.id = rr_map_get(&job->lanes, key);
    if (lane.id) return lane;
    lane.id = (uint64_t)job->highest_pid + job->lanes.count + 1;
    lane.fresh = true;
    rr_map_set(&job->lanes, key, lane.id);
    return lane;
}

rr_bytes rr_job_title(rr_job *job, uint32_t name) {
    const rr_name *found = rr_job_name(job, name);
    const char *prefix = rr_kinds[found->kind].export_prefix;
    job->text.size = 0;
    if (prefix) rr_buffer_string(&job->text, prefix);
    rr_buffer_string(&job->text, found->text[0] ? found->text : "(no name)");
    return rr_buffer_bytes(&job->text);
}

rr_bytes rr_job_process_title(rr_job *job, const rr_process *process) {
    rr_bytes command = rr_describe_text(process->details, "command");
    job->text.size = 0;
    rr_text_utf8(&job->text, command.size ? command : rr_bytes_of("ruby"));
    return rr_buffer_bytes(&job->text);
}

rr_bytes rr_job_thread_title(rr_job *job, uint32_t track) {
    const rr_thread *thread = rr_trace_thread_of(job->trace, track);
    job->text.size = 0;
    if (thread->name[0])
        rr_buffer_string(&job->text, thread->name);
    else
        rr_buffer_printf(&job->text, "thread %u", thread->number);
    return rr_buffer_bytes(&job->text);
}

rr_bytes rr_job_lane_title(rr_job *job, rr_export_lane lane) {
    const rr_track *track = &job->trace->tracks.items[lane.track];
    bool sampled = rr_job_is_sampled(job, lane.track);
    uint32_t main = rr_job_main_track(job, lane.track);
    rr_job_thread_title(job, lane.track);
    if (track->states)
        rr_buffer_string(&job->text, " (state)");
    else if (lane.track != (sampled ? rr_job_sampled_track(job, main) : main))
        rr_buffer_printf(&job->text, " (fiber %u)", track->fiber);
    if (sampled) rr_buffer_string(&job->text, " (sampled)");
    if (lane.first_depth) rr_buffer_printf(&job->text, " (from depth %u)", lane.first_depth);
    return rr_buffer_bytes(&job->text);
}

static void add_detail(rr_buffer *out, const rr_detail *detail) {
    size_t room = detail->label.size + detail->bytes.size + 32;
    rr_details details = {rr_buffer_reserve(out, room), 0, room};
    rr_details_add(&details, detail);
    out->size += details.size;
}

static void add_flag(rr_buffer *out, const char *label, uint32_t set) {
    if (set) add_detail(out, &(rr_detail){.type = RR_DETAIL_TRUE, .label = rr_bytes_of(label)});
}

static void add_place(rr_buffer *out, const rr_name *name) {
    add_detail(
        out,
        &(rr_detail){.type = RR_DETAIL_TEXT, .label = rr_bytes_of("path"), .bytes = rr_bytes_of(name->path)});
    add_detail(out, &(rr_detail){.type = RR_DETAIL_INT, .label = rr_bytes_of("line"), .number = name->line});
}

/* A whole stack on each query would make up most of the export. */
static void add_callers(rr_job *job, const rr_detail *whole) {
    uint32_t stack = rr_detail_stack(whole);
    rr_bytes label =
        rr_bytes_equal(whole->label, rr_bytes_of("stack")) ? rr_bytes_of("callers") : whole->label;
    bool has_own = rr_frames_own_part(&job->stack_frames, stack);
    uint8_t frames[MOST_OWN_CALLERS * RR_VARINT_MAX], *end = frames;
    size_t room = has_own ? MOST_OWN_CALLERS : MOST_OTHER_CALLERS;
    for (const rr_stack_entry *top; room && (top = rr_trace_stack(job->trace, stack)); stack = top->caller) {
        if (has_own ? !job->stack_frames.own[top->name] : !rr_job_name(job, top->name)->path[0]) continue;
        end = rr_varint_put(end, top->name);
        room--;
    }
    if (end != frames)
        add_detail(&job->details,
                   &(rr_detail){RR_DETAIL_FRAMES, label, .bytes = {frames, (size_t)(end - frames)}});
}

rr_bytes rr_job_details(rr_job *job, const rr_slice *slice) {
    rr_buffer *out = &job->details;
    out->size = 0;
    rr_detail detail, member;
    for (rr_cursor all = rr_cursor_over(slice->details); rr_details_next(&all, &detail);) {
        if (detail.type == RR_DETAIL_STACK) {
            add_callers(job, &detail);
            continue;
        }
        if (detail.type != RR_DETAIL_GROUP) {
            add_detail(out, &detail);
            continue;
        }
        for (rr_cursor group = rr_cursor_over(detail.bytes); rr_details_next(&group, &member);)
            if (member.type <= RR_DETAIL_TEXT) add_detail(out, &member);
    }
    const rr_name *name = rr_job_name(job, slice->name);
    if (name->path[0] && name->kind != RR_KIND_SAMPLE && rr_kind_has(name->kind, RR_TRAIT_AT_LINE))
        add_place(out, name);
    if (slice->depth == 0 && name->kind == RR_KIND_SPAN &&
        rr_details_find(rr_trace_process_of(job->trace, slice->track)->details, "file", RR_DETAIL_TEXT,
                        &detail))
        add_detail(out, &detail);
    add_flag(out, "open", slice->flags & RR_SPAN_OPEN);
    add_flag(out, "cut", slice->flags & RR_SPAN_CUT);
    add_flag(out, "clipped", slice->flags & (RR_SPAN_CLIPPED | RR_SLICE_TRIMMED));
    return rr_buffer_bytes(out);
}

bool rr_job_counter_value(const rr_job *job, const rr_slice *slice, rr_detail *value) {
    if (rr_kinds[rr_job_name(job, slice->name)->kind].shape != RR_SHAPE_VALUE) return false;
    return rr_details_find(slice->details, "value", RR_DETAIL_INT, value) ||
           (rr_details_find(slice->details, "value", RR_DETAIL_FLOAT, value) && isfinite(value->real));
}
