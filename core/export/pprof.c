/* pprof's profile.proto. Each sample holds the calls and the own time of one stack, or what was sampled of
 * it, and labels that say where it ran. Protobuf lets the entries of different lists alternate, so each is
 * written as it comes up. */
#include "analysis/allocation.h"
#include "analysis/describe.h"
#include "analysis/objects.h"
#include "base/text.h"
#include "export/call_tree.h"
#include "export/format.h"
#include "export/protobuf.h"

enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
    PROFILE_COMMENT = 13,
    PROFILE_DEFAULT_TYPE = 14
};
enum { TYPE_NAME = 1, TYPE_UNIT = 2 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE = 2, SAMPLE_LABEL = 3 };
enum { LABEL_KEY = 1, LABEL_TEXT = 2 };
enum {
    MAPPING_ID = 1,
    MAPPING_FILE = 5,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_FILES = 8,
    MAPPING_HAS_LINES = 9
};
enum { LOCATION_ID = 1, LOCATION_MAPPING = 2, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1, LINE_NUMBER = 2 };
enum { FUNCTION_ID = 1, FUNCTION_NAME = 2, FUNCTION_FILE = 4, FUNCTION_LINE = 5 };

enum { TIME_TYPES = 2, SAMPLED_TYPES = 3, ALLOCATED_TYPES = 2, IN_USE_TYPES = 2 };
enum { MOST_REMEMBERED_BYTES = 4 << 20 };

typedef struct {
    rr_call_tree tree;
    rr_requests requests;
    bool has_objects;
    rr_interner strings; /* the newest of the table, which may hold a string twice */
    uint64_t forgotten_strings;
    rr_buffer text, labels;
    const rr_tree_origin *labelled; /* what `labels` is for, */
    uint32_t labelled_in;           /* in this generation of the tree */
} pprof;

/* May write to the output, so ask before opening the message that needs it. */
static uint64_t string_id(rr_job *job, rr_bytes text) {
    pprof *pprof = job->state;
    if (pprof->strings.bytes.size > MOST_REMEMBERED_BYTES) {
        pprof->forgotten_strings += pprof->strings.ends.count;
        rr_interner_free(&pprof->strings);
    }
    size_t known = pprof->strings.ends.count;
    uint32_t id = rr_intern(&pprof->strings, text);
    if (id == known) {
        size_t string = rr_proto_open(&job->out.bytes, PROFILE_STRING);
        rr_text_utf8(&job->out.bytes, text);
        rr_proto_close(&job->out.bytes, string);
    }
    return pprof->forgotten_strings + id;
}

static void add_pair(rr_job *job, rr_buffer *out, unsigned field, const char *first, rr_bytes second) {
    _Static_assert((int)TYPE_NAME == LABEL_KEY && (int)TYPE_UNIT == LABEL_TEXT,
                   "types and labels look alike");
    uint64_t key = string_id(job, rr_bytes_of(first)), value = string_id(job, second);
    size_t pair = rr_proto_open(out, field);
    rr_proto_number(out, LABEL_KEY, key);
    rr_proto_number(out, LABEL_TEXT, value);
    rr_proto_close(out, pair);
}

/* All labels are text, since profile stores index no others. */
static void add_label(rr_job *job, const char *key, const rr_detail *value) {
    pprof *pprof = job->state;
    if (value->type == RR_DETAIL_NIL) return;
    pprof->text.size = 0;
    if (value->type != RR_DETAIL_TEXT) rr_describe_value(&pprof->text, job->trace, value);
    rr_bytes text = value->type == RR_DETAIL_TEXT ? value->bytes : rr_buffer_bytes(&pprof->text);
    if (text.size) add_pair(job, &pprof->labels, SAMPLE_LABEL, key, text);
}

static void add_label_from(rr_job *job, const char *key, rr_bytes details) {
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);)
        if (rr_bytes_equal(detail.label, rr_bytes_of(key))) add_label(job, key, &detail);
}

static void make_labels(rr_job *job, const rr_tree_origin *origin) {
    static const char *const request_keys[] = {"method", "path", "status", "request_id", "traceparent"};
    pprof *pprof = job->state;
    if (pprof->labelled == origin && pprof->labelled_in == pprof->tree.generation) return;
    pprof->labelled = origin;
    pprof->labelled_in = pprof->tree.generation;
    pprof->labels.size = 0;
    const rr_process *process = rr_trace_process_of(job->trace, origin->track);
    add_label_from(job, "host", process->details);
    add_label_from(job, "revision", process->details);
    add_label_from(job, "file", process->details);
    add_label(job, "pid", &(rr_detail){.type = RR_DETAIL_INT, .number = process->pid});
    add_pair(job, &pprof->labels, SAMPLE_LABEL, "thread", rr_job_thread_title(job, origin->track));
    if (!origin->args.size) return;
    add_pair(job, &pprof->labels, SAMPLE_LABEL, "request", rr_job_title(job, origin->name));
    for (size_t at = 0; at < RR_COUNT(request_keys); at++)
        add_label_from(job, request_keys[at], origin->args);
}

static void add_zeros(rr_buffer *out, unsigned count) {
    while (count--) rr_proto_number(out, SAMPLE_VALUE, 0);
}

static void write_sample(rr_job *job, const rr_tree_stack *sample) {
    rr_buffer *out = &job->out.bytes, *labels = &((pprof *)job->state)->labels;
    make_labels(job, sample->origin);
    size_t message = rr_proto_open(out, PROFILE_SAMPLE), locations = rr_proto_open(out, SAMPLE_LOCATIONS);
    for (size_t at = 0; at < sample->depth; at++)
        rr_buffer_varint(out, rr_job_frame(job, sample->names[at]) + 1);
    rr_proto_close(out, locations);
    rr_proto_number(out, SAMPLE_VALUE, sample->calls);
    rr_proto_number(out, SAMPLE_VALUE, (uint64_t)sample->self_ns);
    if (job->has_samples) {
        rr_estimate whole = rr_sampled_whole(&sample->sampled);
        rr_proto_number(out, SAMPLE_VALUE, whole.samples);
        rr_proto_number(out, SAMPLE_VALUE, (uint64_t)sample->sampled.running.ns);
        rr_proto_number(out, SAMPLE_VALUE, (uint64_t)whole.ns);
    }
    if (((pprof *)job->state)->has_objects) add_zeros(out, ALLOCATED_TYPES + IN_USE_TYPES);
    rr_buffer_append(out, labels->data, labels->size);
    rr_proto_close(out, message);
}

static void write_site(rr_job *job, const rr_object_site *site, bool in_use) {
    pprof *pprof = job->state;
    const rr_process *process = &job->trace->processes.items[site->process];
    pprof->labels.size = 0;
    add_label_from(job, "host", process->details);
    add_label(job, "pid", &(rr_detail){.type = RR_DETAIL_INT, .number = process->pid});
    add_pair(job, &pprof->labels, SAMPLE_LABEL, "class", rr_bytes_of(rr_job_name(job, site->name)->text));

    rr_buffer *out = &job->out.bytes;
    size_t message = rr_proto_open(out, PROFILE_SAMPLE), locations = rr_proto_open(out, SAMPLE_LOCATIONS);
    if (!site->stack) rr_buffer_varint(out, rr_job_frame(job, site->name) + 1);
    const rr_stack_entry *top = rr_trace_stack(job->trace, site->stack);
    for (size_t depth = 0; top && depth < RR_TREE_DEPTH;
         top = rr_trace_stack(job->trace, top->caller), depth++)
        rr_buffer_varint(out, rr_job_frame(job, top->name) + 1);
    rr_proto_close(out, locations);
    add_zeros(out, TIME_TYPES + (job->has_samples ? SAMPLED_TYPES : 0) + (in_use ? ALLOCATED_TYPES : 0));
    rr_proto_number(out, SAMPLE_VALUE, site->objects);
    rr_proto_number(out, SAMPLE_VALUE, site->bytes);
    if (!in_use) add_zeros(out, IN_USE_TYPES);
    rr_buffer_append(out, pprof->labels.data, pprof->labels.size);
    rr_proto_close(out, message);
    rr_output_pass(&job->out);
}

/* Objects outlive their threads and requests, so these are of whole processes. */
static void write_objects(rr_job *job) {
    rr_objects objects = rr_objects_read(job->reading, job->from, job->to);
    for (size_t at = 0; at < objects.made.count; at++) write_site(job, &objects.made.items[at], false);
    for (size_t process = 0; process < job->trace->processes.count; process++) {
        const rr_object_census *census = rr_last_census(&objects, process);
        for (size_t at = 0; census && at < census->sites.count; at++)
            write_site(job, &census->sites.items[at], true);
    }
    rr_objects_free(&objects);
}

/* The names of Go's heap profiles. Without a default, pprof shows the last type. */
static void add_object_types(rr_job *job) {
    rr_buffer *out = &job->out.bytes;
    add_pair(job, out, PROFILE_SAMPLE_TYPE, "alloc_objects", rr_bytes_of("count"));
    add_pair(job, out, PROFILE_SAMPLE_TYPE, "alloc_space", rr_bytes_of("bytes"));
    add_pair(job, out, PROFILE_SAMPLE_TYPE, "inuse_objects", rr_bytes_of("count"));
    add_pair(job, out, PROFILE_SAMPLE_TYPE, "inuse_space", rr_bytes_of("bytes"));
    uint64_t shown = string_id(job, rr_bytes_of(job->has_samples ? "sampled_wall" : "alloc_space"));
    rr_proto_number(out, PROFILE_DEFAULT_TYPE, shown);
}

/* With no system name, pprof takes the name as final. Otherwise it strips what looks like C++ from it. */
static void write_frame(rr_job *job, uint64_t id, uint32_t name) {
    rr_buffer *out = &job->out.bytes;
    const rr_name *found = rr_job_name(job, name);
    uint64_t title = string_id(job, rr_job_title(job, name)), path = string_id(job, rr_bytes_of(found->path));
    size_t function = rr_proto_open(out, PROFILE_FUNCTION);
    rr_proto_number(out, FUNCTION_ID, id);
    rr_proto_number(out, FUNCTION_NAME, title);
    rr_proto_number(out, FUNCTION_FILE, path);
    rr_proto_number(out, FUNCTION_LINE, found->kind == RR_KIND_FRAME ? 0 : found->line);
    rr_proto_close(out, function);

    size_t location = rr_proto_open(out, PROFILE_LOCATION);
    rr_proto_number(out, LOCATION_ID, id);
    rr_proto_number(out, LOCATION_MAPPING, 1);
    size_t line = rr_proto_open(out, LOCATION_LINE);
    rr_proto_number(out, LINE_FUNCTION, id);
    rr_proto_number(out, LINE_NUMBER, found->line);
    rr_proto_close(out, line);
    rr_proto_close(out, location);
    rr_output_pass(&job->out);
}

/* A mapping that has all its symbols keeps readers from looking for a binary. */
static void write_mapping(rr_job *job) {
    rr_buffer *out = &job->out.bytes;
    uint64_t file = string_id(job, rr_bytes_of("ruby"));
    size_t mapping = rr_proto_open(out, PROFILE_MAPPING);
    rr_proto_number(out, MAPPING_ID, 1);
    rr_proto_number(out, MAPPING_FILE, file);
    for (unsigned field = MAPPING_HAS_FUNCTIONS; field <= MAPPING_HAS_LINES; field++)
        rr_proto_number(out, field, true);
    rr_proto_close(out, mapping);
}

static void begin(rr_job *job) {
    rr_buffer *out = &job->out.bytes;
    pprof *pprof = job->state;
    rr_requests_find(&pprof->requests, job->reading);
    pprof->tree = (rr_call_tree){.write = write_sample, .requests = &pprof->requests};
    string_id(job, rr_bytes_of(""));
    add_pair(job, out, PROFILE_SAMPLE_TYPE, "calls", rr_bytes_of("count"));
    add_pair(job, out, PROFILE_SAMPLE_TYPE, "wall", rr_bytes_of("nanoseconds"));
    if (job->has_samples) {
        add_pair(job, out, PROFILE_SAMPLE_TYPE, "samples", rr_bytes_of("count"));
        add_pair(job, out, PROFILE_SAMPLE_TYPE, "sampled_running", rr_bytes_of("nanoseconds"));
        add_pair(job, out, PROFILE_SAMPLE_TYPE, "sampled_wall", rr_bytes_of("nanoseconds"));
    }
    pprof->has_objects = rr_has_allocations(job->trace);
    if (pprof->has_objects) add_object_types(job);
    add_pair(job, out, PROFILE_PERIOD_TYPE, "wall", rr_bytes_of("nanoseconds"));
    rr_proto_number(out, PROFILE_PERIOD, 1);
    rr_proto_number(out, PROFILE_TIME, (uint64_t)job->trace->wall_origin + (uint64_t)job->from);
    rr_proto_number(out, PROFILE_DURATION, (uint64_t)(job->to - job->from));
    write_mapping(job);
}

static void leave(rr_job *job, rr_slice *slice) {
    rr_call_tree_add(&((pprof *)job->state)->tree, job, slice);
}

static void sample(rr_job *job, uint32_t track, rr_slice *inside, const rr_sample *sample) {
    rr_call_tree_sample(&((pprof *)job->state)->tree, job, track, inside, sample);
}

static void add_comment(rr_job *job, rr_bytes text) {
    uint64_t id = string_id(job, text);
    rr_proto_number(&job->out.bytes, PROFILE_COMMENT, id);
}

static void end(rr_job *job) {
    pprof *pprof = job->state;
    rr_call_tree_finish(&pprof->tree, job);
    if (pprof->has_objects) write_objects(job);
    for (size_t at = 0; at < job->frames.count; at++) write_frame(job, at + 1, job->frames.items[at]);
    for (size_t at = 0; at < job->trace->notes.count; at++)
        add_comment(job, rr_bytes_of(job->trace->notes.items[at].text));
    pprof->text.size = 0;
    rr_buffer_printf(&pprof->text, "%s records were dropped.", rr_text_count(job->reading->dropped).text);
    if (job->reading->dropped) add_comment(job, rr_buffer_bytes(&pprof->text));
    rr_requests_free(&pprof->requests);
    rr_interner_free(&pprof->strings);
    rr_buffer_free(&pprof->text);
    rr_buffer_free(&pprof->labels);
}

const rr_format rr_pprof = {
    .name = "pprof",
    .endings = {".pprof", ".pb.gz", ".pprof.gz"},
    .viewer = "pprof",
    .too_big = (uint64_t)1 << 30,
    .gzip = true,
    .state_size = sizeof(pprof),
    .begin = begin,
    .leave = leave,
    .sample = sample,
    .end = end,
};
