/* Perfetto's protobuf: one sequence of track events, with names and source places interned. The field numbers
 * are those of protos/perfetto/trace. */
#include "analysis/describe.h"
#include "base/text.h"
#include "export/format.h"
#include "export/protobuf.h"

enum { TRACE_PACKET = 1 };
enum {
    PACKET_TIME = 8,
    PACKET_SEQUENCE = 10,
    PACKET_EVENT = 11,
    PACKET_INTERNED = 12,
    PACKET_FLAGS = 13,
    PACKET_TRACK = 60
};
enum { STATE_CLEARED = 1, NEEDS_STATE = 2 };
enum {
    TRACK_UUID = 1,
    TRACK_NAME = 2,
    TRACK_PROCESS = 3,
    TRACK_THREAD = 4,
    TRACK_PARENT = 5,
    TRACK_COUNTER = 8
};
enum { PROCESS_PID = 1, PROCESS_NAME = 6 };
enum { THREAD_PID = 1, THREAD_TID = 2, THREAD_NAME = 5 };
enum { INTERNED_CATEGORY = 1, INTERNED_NAME = 2, INTERNED_PLACE = 4 };
enum { ENTRY_ID = 1, ENTRY_TEXT = 2, PLACE_LINE = 4 };
enum {
    EVENT_CATEGORY = 3,
    EVENT_ANNOTATION = 4,
    EVENT_TYPE = 9,
    EVENT_NAME = 10,
    EVENT_TRACK = 11,
    EVENT_CATEGORY_TEXT = 22,
    EVENT_NAME_TEXT = 23,
    EVENT_COUNTER_INT = 30,
    EVENT_PLACE = 34,
    EVENT_COUNTER_DOUBLE = 44
};
enum { SLICE_BEGIN = 1, SLICE_END = 2, INSTANT = 3, COUNTER = 4 };
enum {
    ANNOTATION_BOOL = 2,
    ANNOTATION_INT = 4,
    ANNOTATION_DOUBLE = 5,
    ANNOTATION_STRING = 6,
    ANNOTATION_NAME = 10
};

enum { AWAY_CATEGORY = RR_KIND_COUNT + 1 };

typedef struct {
    rr_map counters; /* from a process and a name to the uuid of their track */
} perfetto;

/* Where the packet and the event in it begin. */
typedef struct {
    size_t packet, event;
} open_event;

static size_t open_packet(rr_buffer *out, unsigned flags) {
    size_t packet = rr_proto_open(out, TRACE_PACKET);
    rr_proto_number(out, PACKET_SEQUENCE, 1);
    rr_proto_number(out, PACKET_FLAGS, flags);
    return packet;
}

static open_event begin_event(rr_buffer *out, unsigned type, int64_t time, uint64_t uuid) {
    size_t packet = open_packet(out, NEEDS_STATE);
    rr_proto_number(out, PACKET_TIME, (uint64_t)time);
    size_t event = rr_proto_open(out, PACKET_EVENT);
    rr_proto_number(out, EVENT_TYPE, type);
    rr_proto_number(out, EVENT_TRACK, uuid);
    return (open_event){packet, event};
}

static void end_event(rr_buffer *out, open_event open) {
    rr_proto_close(out, open.event);
    rr_proto_close(out, open.packet);
}

static void add_entry(rr_buffer *out, unsigned table, uint64_t id, rr_bytes text, uint32_t line) {
    size_t entry = rr_proto_open(out, table);
    rr_proto_number(out, ENTRY_ID, id);
    rr_proto_bytes(out, ENTRY_TEXT, text);
    if (line) rr_proto_number(out, PLACE_LINE, line);
    rr_proto_close(out, entry);
}

static void add_value(rr_job *job, const rr_detail *detail) {
    rr_buffer *out = &job->out.bytes;
    if (detail->type == RR_DETAIL_TRUE || detail->type == RR_DETAIL_FALSE) {
        rr_proto_number(out, ANNOTATION_BOOL, detail->type == RR_DETAIL_TRUE);
    } else if (detail->type == RR_DETAIL_INT) {
        rr_proto_number(out, ANNOTATION_INT, (uint64_t)detail->number);
    } else if (detail->type == RR_DETAIL_FLOAT) {
        rr_proto_double(out, ANNOTATION_DOUBLE, detail->real);
    } else {
        size_t text = rr_proto_open(out, ANNOTATION_STRING);
        if (detail->type == RR_DETAIL_TEXT)
            rr_text_utf8(out, detail->bytes);
        else
            rr_describe_value(out, job->trace, detail);
        rr_proto_close(out, text);
    }
}

static void add_annotations(rr_job *job, rr_bytes details) {
    rr_buffer *out = &job->out.bytes;
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);) {
        size_t annotation = rr_proto_open(out, EVENT_ANNOTATION), name = rr_proto_open(out, ANNOTATION_NAME);
        rr_text_utf8(out, detail.label);
        rr_proto_close(out, name);
        add_value(job, &detail);
        rr_proto_close(out, annotation);
    }
}

/* Lanes, which every event names, have the small numbers. */
static uint64_t process_uuid(uint32_t process) {
    return (uint64_t)1 << 40 | process;
}

static void describe_process(rr_job *job, uint32_t index) {
    rr_buffer *out = &job->out.bytes;
    const rr_process *process = &job->trace->processes.items[index];
    size_t packet = open_packet(out, 0), track = rr_proto_open(out, PACKET_TRACK);
    rr_proto_number(out, TRACK_UUID, process_uuid(index));
    size_t descriptor = rr_proto_open(out, TRACK_PROCESS);
    rr_proto_number(out, PROCESS_PID, process->pid);
    rr_proto_bytes(out, PROCESS_NAME, rr_job_process_title(job, process));
    rr_proto_close(out, descriptor);
    rr_proto_close(out, track);
    rr_proto_close(out, packet);
}

/* A thread's first lane is its own track, and `parent` is 0. Its other lanes are children of that. */
static void describe_lane(rr_job *job, rr_export_lane lane, uint64_t parent) {
    rr_buffer *out = &job->out.bytes;
    size_t packet = open_packet(out, 0), track = rr_proto_open(out, PACKET_TRACK);
    rr_proto_number(out, TRACK_UUID, lane.id - job->highest_pid);
    if (parent) {
        rr_proto_number(out, TRACK_PARENT, parent - job->highest_pid);
        rr_proto_bytes(out, TRACK_NAME, rr_job_lane_title(job, lane));
    } else {
        size_t descriptor = rr_proto_open(out, TRACK_THREAD);
        rr_proto_number(out, THREAD_PID, rr_trace_process_of(job->trace, lane.track)->pid);
        rr_proto_number(out, THREAD_TID, lane.id);
        rr_proto_bytes(out, THREAD_NAME, rr_job_thread_title(job, lane.track));
        rr_proto_close(out, descriptor);
    }
    rr_proto_close(out, track);
    rr_proto_close(out, packet);
}

static uint64_t lane_uuid(rr_job *job, const rr_slice *slice) {
    rr_export_lane lane = rr_job_lane(job, slice->track, slice->depth);
    if (lane.fresh) {
        rr_export_lane first = rr_job_lane(job, rr_job_main_track(job, slice->track), 0);
        if (first.fresh) describe_lane(job, first, 0);
        describe_lane(job, lane, first.id == lane.id ? 0 : first.id);
    }
    return lane.id - job->highest_pid;
}

static uint64_t intern(rr_job *job, uint32_t name) {
    size_t known = job->frames.count, id = (size_t)rr_job_frame(job, name) + 1;
    if (id <= known) return id;
    rr_buffer *out = &job->out.bytes;
    const rr_name *found = rr_job_name(job, name);
    size_t packet = open_packet(out, NEEDS_STATE), interned = rr_proto_open(out, PACKET_INTERNED);
    add_entry(out, INTERNED_NAME, id, rr_job_title(job, name), 0);
    if (found->path[0]) add_entry(out, INTERNED_PLACE, id, rr_bytes_of(found->path), found->line);
    rr_proto_close(out, interned);
    rr_proto_close(out, packet);
    return id;
}

static open_event begin_named(rr_job *job, unsigned type, const rr_slice *slice, uint64_t uuid) {
    rr_buffer *out = &job->out.bytes;
    const rr_name *name = rr_job_name(job, slice->name);
    uint64_t id = intern(job, slice->name);
    open_event open = begin_event(out, type, slice->start, uuid);
    rr_proto_number(out, EVENT_CATEGORY, slice->name == job->away_name ? AWAY_CATEGORY : name->kind + 1);
    rr_proto_number(out, EVENT_NAME, id);
    if (name->path[0]) rr_proto_number(out, EVENT_PLACE, id);
    return open;
}

static void begin(rr_job *job) {
    rr_buffer *out = &job->out.bytes;
    size_t packet = open_packet(out, STATE_CLEARED), interned = rr_proto_open(out, PACKET_INTERNED);
    for (rr_kind kind = 0; kind < RR_KIND_COUNT; kind++)
        add_entry(out, INTERNED_CATEGORY, kind + 1, rr_bytes_of(rr_kind_label(kind)), 0);
    add_entry(out, INTERNED_CATEGORY, AWAY_CATEGORY, rr_bytes_of(rr_job_category(job, job->away_name)), 0);
    rr_proto_close(out, interned);
    rr_proto_close(out, packet);
    for (uint32_t at = 0; at < job->trace->processes.count; at++) describe_process(job, at);
}

static void enter(rr_job *job, rr_slice *slice) {
    slice->user = lane_uuid(job, slice);
    end_event(&job->out.bytes, begin_named(job, SLICE_BEGIN, slice, slice->user));
}

static void leave(rr_job *job, rr_slice *slice) {
    open_event open = begin_event(&job->out.bytes, SLICE_END, slice->end, slice->user);
    if (slice->details.size || slice->flags) add_annotations(job, rr_job_details(job, slice));
    end_event(&job->out.bytes, open);
}

static uint64_t counter_uuid(rr_job *job, uint32_t process, uint32_t name) {
    rr_map *counters = &((perfetto *)job->state)->counters;
    uint64_t key = (uint64_t)process << 32 | name, uuid = rr_map_get(counters, key);
    if (uuid) return uuid;
    uuid = (uint64_t)2 << 40 | counters->count;
    rr_map_set(counters, key, uuid);
    intern(job, name); /* an export that has used no name counts as empty */
    rr_buffer *out = &job->out.bytes;
    size_t packet = open_packet(out, 0), track = rr_proto_open(out, PACKET_TRACK);
    rr_proto_number(out, TRACK_UUID, uuid);
    rr_proto_number(out, TRACK_PARENT, process_uuid(process));
    rr_proto_bytes(out, TRACK_NAME, rr_job_title(job, name));
    rr_proto_bytes(out, TRACK_COUNTER, (rr_bytes){0});
    rr_proto_close(out, track);
    rr_proto_close(out, packet);
    return uuid;
}

static void add_counter(rr_buffer *out, uint64_t uuid, int64_t time, const rr_detail *value) {
    open_event open = begin_event(out, COUNTER, time, uuid);
    if (value->type == RR_DETAIL_INT)
        rr_proto_number(out, EVENT_COUNTER_INT, (uint64_t)value->number);
    else
        rr_proto_double(out, EVENT_COUNTER_DOUBLE, value->real);
    end_event(out, open);
}

static void instant(rr_job *job, rr_slice *slice) {
    uint32_t process = rr_trace_thread_of(job->trace, slice->track)->process;
    rr_detail value;
    if (rr_job_counter_value(job, slice, &value)) {
        add_counter(&job->out.bytes, counter_uuid(job, process, slice->name), slice->start, &value);
        return;
    }
    bool process_wide = rr_kind_has(rr_job_name(job, slice->name)->kind, RR_TRAIT_PROCESS_WIDE);
    uint64_t uuid = process_wide ? process_uuid(process) : lane_uuid(job, slice);
    open_event open = begin_named(job, INSTANT, slice, uuid);
    add_annotations(job, rr_job_details(job, slice));
    end_event(&job->out.bytes, open);
}

static void end(rr_job *job) {
    rr_buffer *out = &job->out.bytes;
    for (size_t at = 0; at < job->trace->notes.count; at++) {
        const rr_note *note = &job->trace->notes.items[at];
        open_event open = begin_event(out, INSTANT, job->from, process_uuid(note->process));
        rr_proto_bytes(out, EVENT_CATEGORY_TEXT, rr_bytes_of("note"));
        rr_proto_bytes(out, EVENT_NAME_TEXT, rr_bytes_of(note->text));
        end_event(out, open);
    }
    rr_map_free(&((perfetto *)job->state)->counters);
}

const rr_format rr_perfetto = {
    .name = "perfetto",
    .endings = {".pftrace", ".perfetto-trace", ".perfetto"},
    .viewer = "the Perfetto UI",
    .too_big = (uint64_t)400 << 20, /* some 10 million slices, which fill the memory that its wasm may use */
    .state_size = sizeof(perfetto),
    .begin = begin,
    .enter = enter,
    .leave = leave,
    .instant = instant,
    .end = end,
};
