/* The Firefox Profiler's processed format at version 60, which later viewers upgrade as they load it. Each
 * fiber is a thread with a sample at every change of its stack, weighted by how long that stack lasted. All
 * that is not a call or a sampled frame is a marker as well. */
#include <stdio.h>

#include "analysis/describe.h"
#include "base/text.h"
#include "export/firefox_counters.h"
#include "export/format.h"
#include "export/spool.h"

enum { MILLISECOND_DIGITS = 6, MOST_REMEMBERED_STACKS = 250000 };
enum { PHASE_INSTANT, PHASE_INTERVAL };

/* The spool's arrays: two for the stack table, and then these for each row. */
enum { STACK_FRAME, STACK_PREFIX, SHARED_COLUMNS };
enum {
    SAMPLE_STACK,
    SAMPLE_TIME,
    SAMPLE_WEIGHT,
    MARKER_NAME,
    MARKER_START,
    MARKER_END,
    MARKER_PHASE,
    MARKER_CATEGORY,
    MARKER_DATA,
    ROW_COLUMNS
};

/* The viewer takes the first grey one as its default. */
static const char *const categories[][2] = {
    [RR_CATEGORY_OTHER] = {"Other", "grey"},
    [RR_CATEGORY_RUBY] = {"Ruby", "yellow"},
    [RR_CATEGORY_NATIVE] = {"C", "blue"},
    [RR_CATEGORY_SPAN] = {"Span", "green"},
    [RR_CATEGORY_SYSTEM] = {"System call", "purple"},
    [RR_CATEGORY_GC] = {"GC", "orange"},
    [RR_CATEGORY_STATE] = {"State", "lightblue"},
    [RR_CATEGORY_LOSS] = {"Loss", "red"},
    [RR_CATEGORY_SAMPLED] = {"Sampled", "brown"},
};

/* Stacks count from 1 here, and 0 is none. */
typedef struct {
    uint32_t track;
    uint64_t stack;
    int64_t since;
} row;

typedef struct {
    rr_spool spool;
    RR_ARRAY(row) rows;
    rr_map row_of_track, stacks;
    rr_interner paths;
    rr_buffer text;
    rr_firefox_counters counters;
} firefox;

/* The states of a thread are markers on the row of its first fiber. */
static size_t row_of(rr_job *job, uint32_t track) {
    firefox *firefox = job->state;
    if (job->trace->tracks.items[track].states) track = rr_job_main_track(job, track);
    size_t number = rr_map_get(&firefox->row_of_track, track);
    if (number) return number - 1;
    *RR_PUSH(firefox->rows) = (row){.track = track, .since = -1};
    rr_map_set(&firefox->row_of_track, track, firefox->rows.count);
    return firefox->rows.count - 1;
}

static size_t column_of(size_t row, unsigned column) {
    return SHARED_COLUMNS + row * ROW_COLUMNS + column;
}

static rr_json *cell(firefox *firefox, size_t row, unsigned column) {
    return rr_spool_item(&firefox->spool, column_of(row, column));
}

static void put_stack(rr_json *json, uint64_t stack) {
    if (stack)
        rr_json_int(json, NULL, (int64_t)stack - 1);
    else
        rr_json_null(json, NULL);
}

RR_INLINE void put_time(rr_json *json, const char *key, int64_t ns) {
    rr_json_scaled(json, key, ns, MILLISECOND_DIGITS);
}

static rr_kind_category category_of(const rr_job *job, uint32_t name) {
    return rr_kinds[rr_job_name(job, name)->kind].export_category;
}

/* The viewer merges equal stacks, so forgetting them only makes the table longer. */
static uint64_t stack_of(firefox *firefox, uint64_t prefix, uint32_t frame) {
    uint64_t key = prefix << 24 | frame, stack = rr_map_get(&firefox->stacks, key);
    if (stack) return stack;
    if (firefox->stacks.count >= MOST_REMEMBERED_STACKS) rr_map_free(&firefox->stacks);
    rr_json_int(rr_spool_item(&firefox->spool, STACK_FRAME), NULL, frame);
    put_stack(rr_spool_item(&firefox->spool, STACK_PREFIX), prefix);
    stack = rr_spool_count(&firefox->spool, STACK_FRAME);
    rr_map_set(&firefox->stacks, key, stack);
    return stack;
}

static void add_sample(firefox *firefox, size_t index, int64_t until) {
    const row *row = &firefox->rows.items[index];
    put_stack(cell(firefox, index, SAMPLE_STACK), row->stack);
    put_time(cell(firefox, index, SAMPLE_TIME), NULL, row->since);
    put_time(cell(firefox, index, SAMPLE_WEIGHT), NULL, row->stack ? until - row->since : 0);
}

static void change_stack(rr_job *job, uint32_t track, int64_t time, uint64_t stack) {
    firefox *firefox = job->state;
    size_t index = row_of(job, track);
    row *row = &firefox->rows.items[index];
    if (row->since >= 0 && time > row->since) add_sample(firefox, index, time);
    row->stack = stack;
    row->since = time;
}

static void put_marker_data(rr_job *job, rr_json *json, const rr_slice *slice) {
    rr_buffer *text = &((firefox *)job->state)->text;
    text->size = 0;
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(rr_job_details(job, slice)); rr_details_next(&cursor, &detail);) {
        if (text->size) rr_buffer_string(text, ", ");
        rr_text_terminal(text, detail.label);
        rr_buffer_string(text, ": ");
        rr_describe_value(text, job->trace, &detail);
    }
    rr_json_object(json, NULL);
    rr_json_word(json, "type", "rrtrace");
    rr_json_text(json, "details", rr_buffer_bytes(text));
    rr_json_end_object(json);
}

static void add_marker(rr_job *job, const rr_slice *slice, unsigned phase) {
    firefox *firefox = job->state;
    size_t row = row_of(job, slice->track);
    rr_json_int(cell(firefox, row, MARKER_NAME), NULL, rr_job_frame(job, slice->name));
    put_time(cell(firefox, row, MARKER_START), NULL, slice->start);
    put_time(cell(firefox, row, MARKER_END), NULL, slice->end);
    rr_json_int(cell(firefox, row, MARKER_PHASE), NULL, phase);
    rr_json_int(cell(firefox, row, MARKER_CATEGORY), NULL, category_of(job, slice->name));
    put_marker_data(job, cell(firefox, row, MARKER_DATA), slice);
}

static void begin(rr_job *job) {
    ((firefox *)job->state)->spool.out = &job->out;
}

static void enter(rr_job *job, rr_slice *slice) {
    if (job->trace->tracks.items[slice->track].states) return;
    if (slice->name != job->away_name)
        slice->user = stack_of(job->state, slice->depth ? slice[-1].user : 0, rr_job_frame(job, slice->name));
    change_stack(job, slice->track, slice->start, slice->user);
}

static void leave(rr_job *job, rr_slice *slice) {
    if (!job->trace->tracks.items[slice->track].states)
        change_stack(job, slice->track, slice->end, slice->depth ? slice[-1].user : 0);
    if (!rr_kind_is_call(rr_job_name(job, slice->name)->kind) && !rr_job_is_sampled(job, slice->track))
        add_marker(job, slice, PHASE_INTERVAL);
}

static void instant(rr_job *job, rr_slice *slice) {
    rr_detail value;
    if (rr_job_counter_value(job, slice, &value))
        rr_firefox_counters_add(&((firefox *)job->state)->counters, job, slice, &value,
                                row_of(job, slice->track));
    else
        add_marker(job, slice, PHASE_INSTANT);
}

/* `keys` ends with NULL. */
static void write_empty_arrays(rr_json *json, const char *const *keys) {
    for (; *keys; keys++) {
        rr_json_array(json, *keys);
        rr_json_end_array(json);
    }
}

static void write_marker_schema(rr_json *json) {
    rr_json_array(json, "markerSchema");
    rr_json_object(json, NULL);
    rr_json_word(json, "name", "rrtrace");
    rr_json_array(json, "display");
    rr_json_word(json, NULL, "marker-chart");
    rr_json_word(json, NULL, "marker-table");
    rr_json_end_array(json);
    rr_json_word(json, "tableLabel", "{marker.data.details}");
    rr_json_array(json, "fields");
    rr_json_object(json, NULL);
    rr_json_word(json, "key", "details");
    rr_json_word(json, "label", "Details");
    rr_json_word(json, "format", "string");
    rr_json_end_object(json);
    rr_json_end_array(json);
    rr_json_end_object(json);
    rr_json_end_array(json);
}

static void write_categories(rr_json *json) {
    rr_json_array(json, "categories");
    for (size_t at = 0; at < RR_COUNT(categories); at++) {
        rr_json_object(json, NULL);
        rr_json_word(json, "name", categories[at][0]);
        rr_json_word(json, "color", categories[at][1]);
        rr_json_array(json, "subcategories");
        rr_json_word(json, NULL, "Other");
        rr_json_end_array(json);
        rr_json_end_object(json);
    }
    rr_json_end_array(json);
}

static void begin_entry(rr_json *json, const char *label, const char *format) {
    rr_json_object(json, NULL);
    rr_json_word(json, "label", label);
    rr_json_word(json, "format", format);
}

static void write_caveats(rr_job *job) {
    rr_json *json = &job->out.json;
    rr_json_array(json, "extra");
    rr_json_object(json, NULL);
    rr_json_word(json, "label", "rrtrace");
    rr_json_array(json, "entries");
    begin_entry(json, "Dropped records", "integer");
    rr_json_int(json, "value", (int64_t)job->reading->dropped);
    rr_json_end_object(json);
    for (size_t at = 0; at < job->trace->notes.count; at++) {
        begin_entry(json, "Note", "string");
        rr_json_string(json, "value", job->trace->notes.items[at].text);
        rr_json_end_object(json);
        rr_output_pass(&job->out);
    }
    rr_json_end_array(json);
    rr_json_end_object(json);
    rr_json_end_array(json);
}

static void write_meta(rr_job *job) {
    rr_json *json = &job->out.json;
    rr_json_object(json, "meta");
    rr_json_int(json, "version", 32);
    rr_json_int(json, "preprocessedProfileVersion", 60);
    rr_json_word(json, "product", "Ruby");
    rr_json_word(json, "importedFrom", "rrtrace");
    rr_json_float(json, "interval", 0.001);
    rr_json_int(json, "processType", 0);
    rr_json_int(json, "stackwalk", 0);
    rr_json_bool(json, "symbolicated", true);
    rr_json_bool(json, "symbolicationNotSupported", true);
    rr_json_bool(json, "usesOnlyOneStackType", true);
    write_marker_schema(json);
    put_time(json, "startTime", RR_MAX(job->trace->wall_origin, 0));
    put_time(json, "profilingStartTime", job->from);
    put_time(json, "profilingEndTime", job->to);
    write_categories(json);
    write_caveats(job);
    rr_json_end_object(json);
}

/* Each frame has the function and the string of its own number. The paths follow those strings. A value is
 * negative for null. */
typedef int64_t column_value(rr_job *job, size_t at);

static const rr_name *name_of(const rr_job *job, size_t frame) {
    return rr_job_name(job, job->frames.items[frame]);
}

static int64_t own_number(rr_job *job, size_t at) {
    (void)job;
    return (int64_t)at;
}

static int64_t frame_category(rr_job *job, size_t frame) {
    return category_of(job, job->frames.items[frame]);
}

static int64_t frame_line(rr_job *job, size_t frame) {
    return name_of(job, frame)->line ? (int64_t)name_of(job, frame)->line : -1;
}

static int64_t frame_source(rr_job *job, size_t frame) {
    const char *path = name_of(job, frame)->path;
    return path[0] ? (int64_t)rr_intern(&((firefox *)job->state)->paths, rr_bytes_of(path)) : -1;
}

static int64_t source_string(rr_job *job, size_t source) {
    return (int64_t)(job->frames.count + source);
}

/* A list of these ends with a zeroed one. */
typedef struct {
    const char *name;
    const char *constant; /* JSON, or NULL to ask `value` */
    column_value *value;
} column;

static void begin_table(rr_json *json, const char *name, uint64_t length) {
    rr_json_object(json, name);
    rr_json_int(json, "length", (int64_t)length);
}

static void write_empty_table(rr_json *json, const char *name, const char *const *columns) {
    begin_table(json, name, 0);
    write_empty_arrays(json, columns);
    rr_json_end_object(json);
}

static void write_table(rr_job *job, const char *name, size_t length, const column *columns) {
    rr_json *json = &job->out.json;
    rr_json_new_line(json);
    begin_table(json, name, length);
    for (const column *column = columns; column->name; column++) {
        rr_json_array(json, column->name);
        for (size_t at = 0; at < length; at++) {
            int64_t value = column->value ? column->value(job, at) : -1;
            if (value >= 0)
                rr_json_int(json, NULL, value);
            else if (column->constant)
                rr_json_insert(json, rr_bytes_of(column->constant));
            else
                rr_json_null(json, NULL);
            rr_output_pass(&job->out);
        }
        rr_json_end_array(json);
    }
    rr_json_end_object(json);
}

static void write_strings(rr_job *job) {
    const rr_interner *paths = &((firefox *)job->state)->paths;
    rr_json *json = &job->out.json;
    rr_json_new_line(json);
    rr_json_array(json, "stringArray");
    for (size_t at = 0; at < job->frames.count; at++) {
        rr_json_text(json, NULL, rr_job_title(job, job->frames.items[at]));
        rr_output_pass(&job->out);
    }
    for (uint32_t at = 0; at < paths->ends.count; at++) {
        rr_json_text(json, NULL, rr_interned(paths, at));
        rr_output_pass(&job->out);
    }
    rr_json_end_array(json);
}

static void write_shared(rr_job *job) {
    firefox *firefox = job->state;
    rr_json *json = &job->out.json;
    size_t frames = job->frames.count;
    rr_json_new_line(json);
    rr_json_object(json, "shared");
    begin_table(json, "stackTable", rr_spool_count(&firefox->spool, STACK_FRAME));
    rr_spool_write(&firefox->spool, "frame", STACK_FRAME);
    rr_spool_write(&firefox->spool, "prefix", STACK_PREFIX);
    rr_json_end_object(json);
    write_empty_table(json, "resourceTable", (const char *[]){"lib", "name", "host", "type", NULL});
    write_empty_table(json, "nativeSymbols",
                      (const char *[]){"libIndex", "address", "name", "functionSize", NULL});
    static const column frame_table[] = {{"func", NULL, own_number},   {"category", NULL, frame_category},
                                         {"line", NULL, frame_line},   {"subcategory", "0", NULL},
                                         {"address", "-1", NULL},      {"inlineDepth", "0", NULL},
                                         {"innerWindowID", "0", NULL}, {"nativeSymbol", "null", NULL},
                                         {"column", "null", NULL},     {0}};
    static const column function_table[] = {
        {"name", NULL, own_number},       {"source", NULL, frame_source},
        {"lineNumber", NULL, frame_line}, {"columnNumber", "null", NULL},
        {"isJS", "false", NULL},          {"relevantForJS", "false", NULL},
        {"resource", "-1", NULL},         {0}};
    static const column source_table[] = {{"filename", NULL, source_string}, {"id", "null", NULL}, {0}};
    write_table(job, "frameTable", frames, frame_table);
    write_table(job, "funcTable", frames, function_table);
    write_table(job, "sources", firefox->paths.ends.count, source_table);
    write_strings(job);
    rr_json_end_object(json);
}

static void write_columns(rr_job *job, size_t row, unsigned first, unsigned last) {
    static const char *const keys[ROW_COLUMNS] = {"stack",   "time",  "weight",   "name", "startTime",
                                                  "endTime", "phase", "category", "data"};
    rr_spool *spool = &((firefox *)job->state)->spool;
    rr_json_int(&job->out.json, "length", (int64_t)rr_spool_count(spool, column_of(row, first)));
    for (unsigned column = first; column <= last; column++)
        rr_spool_write(spool, keys[column], column_of(row, column));
}

static void write_row(rr_job *job, size_t row, bool first_of_process) {
    rr_json *json = &job->out.json;
    uint32_t track = ((firefox *)job->state)->rows.items[row].track;
    const rr_process *process = rr_trace_process_of(job->trace, track);
    rr_export_lane lane = rr_job_lane(job, track, 0);
    char pid[16];
    snprintf(pid, sizeof pid, "%u", process->pid);
    rr_json_new_line(json);
    rr_json_object(json, NULL);
    rr_json_text(json, "name", rr_job_lane_title(job, lane));
    rr_json_text(json, "processName", rr_job_process_title(job, process));
    rr_json_word(json, "pid", pid);
    rr_json_int(json, "tid", (int64_t)lane.id);
    rr_json_bool(json, "isMainThread", first_of_process);
    put_time(json, "processStartupTime", process->begin);
    put_time(json, "registerTime", process->begin);
    rr_json_word(json, "processType", "default");
    rr_json_null(json, "processShutdownTime");
    rr_json_null(json, "unregisterTime");
    write_empty_arrays(json, (const char *[]){"pausedRanges", NULL});
    rr_json_object(json, "samples");
    rr_json_word(json, "weightType", "tracing-ms");
    write_columns(job, row, SAMPLE_STACK, SAMPLE_WEIGHT);
    rr_json_end_object(json);
    rr_json_object(json, "markers");
    write_columns(job, row, MARKER_NAME, MARKER_DATA);
    rr_json_end_object(json);
    rr_json_end_object(json);
}

static void end(rr_job *job) {
    firefox *firefox = job->state;
    for (size_t row = 0; row < firefox->rows.count; row++)
        if (firefox->rows.items[row].since >= 0) add_sample(firefox, row, job->to);
    rr_json *json = &job->out.json;
    rr_json_object(json, NULL);
    write_meta(job);
    write_empty_arrays(json, (const char *[]){"libs", "pages", NULL});
    write_shared(job);
    rr_firefox_counters_finish(&firefox->counters, job);
    rr_json_new_line(json);
    rr_json_array(json, "threads");
    bool *seen = rr_alloc(job->trace->processes.count);
    for (size_t row = 0; row < firefox->rows.count; row++) {
        uint32_t process = rr_trace_thread_of(job->trace, firefox->rows.items[row].track)->process;
        write_row(job, row, !seen[process]);
        seen[process] = true;
    }
    rr_json_end_array(json);
    rr_json_end_object(json);
    rr_json_end_line(json);
    free(seen);
    rr_spool_free(&firefox->spool);
    free(firefox->rows.items);
    rr_map_free(&firefox->row_of_track);
    rr_map_free(&firefox->stacks);
    rr_interner_free(&firefox->paths);
    rr_buffer_free(&firefox->text);
}

const rr_format rr_firefox = {
    .name = "firefox",
    .endings = {".firefox.json"},
    .viewer = "the Firefox Profiler",
    .too_big = RR_TOO_BIG_FOR_A_BROWSER,
    .state_size = sizeof(firefox),
    .begin = begin,
    .enter = enter,
    .leave = leave,
    .instant = instant,
    .end = end,
};
