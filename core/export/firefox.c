/* The Firefox Profiler's processed format at version 60, which later viewers upgrade as they load it. Each
 * fiber is a thread with a sample at every change of its stack, weighted by how long that stack lasted. All
 * that is not a call is a marker as well. */
#include "analysis/describe.h"
#include "base/text.h"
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
enum { OTHER, RUBY, NATIVE, SPAN, SYSTEM, GC, STATE, LOSS };
static const char *const categories[][2] = {
    [OTHER] = {"Other", "grey"},
    [RUBY] = {"Ruby", "yellow"},
    [NATIVE] = {"C", "blue"},
    [SPAN] = {"Span", "green"},
    [SYSTEM] = {"System call", "purple"},
    [GC] = {"GC", "orange"},
    [STATE] = {"State", "lightblue"},
    [LOSS] = {"Loss", "red"},
};
static const uint8_t category_of_kind[RR_KIND_COUNT] = {
    [RR_KIND_CALL] = RUBY,  [RR_KIND_BLOCK] = RUBY,     [RR_KIND_C_CALL] = NATIVE, [RR_KIND_SPAN] = SPAN,
    [RR_KIND_MARK] = SPAN,  [RR_KIND_SYSCALL] = SYSTEM, [RR_KIND_GC] = GC,         [RR_KIND_STATE] = STATE,
    [RR_KIND_STALL] = LOSS, [RR_KIND_GAP] = LOSS,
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

static rr_buffer *cell(firefox *firefox, size_t row, unsigned column) {
    return rr_spool_item(&firefox->spool, column_of(row, column));
}

static void put_stack(rr_buffer *out, uint64_t stack) {
    if (stack)
        rr_buffer_decimal(out, (int64_t)stack - 1);
    else
        rr_buffer_string(out, "null");
}

/* The viewer merges equal stacks, so forgetting them only makes the table longer. */
static uint64_t stack_of(firefox *firefox, uint64_t prefix, uint32_t frame) {
    uint64_t key = prefix << 24 | frame, stack = rr_map_get(&firefox->stacks, key);
    if (stack) return stack;
    if (firefox->stacks.count >= MOST_REMEMBERED_STACKS) rr_map_free(&firefox->stacks);
    rr_buffer_decimal(rr_spool_item(&firefox->spool, STACK_FRAME), frame);
    put_stack(rr_spool_item(&firefox->spool, STACK_PREFIX), prefix);
    stack = rr_spool_count(&firefox->spool, STACK_FRAME);
    rr_map_set(&firefox->stacks, key, stack);
    return stack;
}

static void add_sample(firefox *firefox, size_t index, int64_t until) {
    const row *row = &firefox->rows.items[index];
    put_stack(cell(firefox, index, SAMPLE_STACK), row->stack);
    rr_put_time(cell(firefox, index, SAMPLE_TIME), row->since, MILLISECOND_DIGITS);
    rr_put_time(cell(firefox, index, SAMPLE_WEIGHT), row->stack ? until - row->since : 0, MILLISECOND_DIGITS);
}

static void change_stack(rr_job *job, uint32_t track, int64_t time, uint64_t stack) {
    firefox *firefox = job->state;
    size_t index = row_of(job, track);
    row *row = &firefox->rows.items[index];
    if (row->since >= 0 && time > row->since) add_sample(firefox, index, time);
    row->stack = stack;
    row->since = time;
}

static void put_marker_data(rr_job *job, rr_buffer *out, const rr_slice *slice) {
    rr_buffer *text = &((firefox *)job->state)->text;
    text->size = 0;
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(rr_job_details(job, slice)); rr_details_next(&cursor, &detail);) {
        if (text->size) rr_buffer_string(text, ", ");
        rr_text_terminal(text, detail.label);
        rr_buffer_string(text, ": ");
        rr_describe_value(text, job->trace, &detail);
    }
    rr_buffer_string(out, "{\"type\":\"rrtrace\",\"details\":");
    rr_text_json(out, rr_buffer_bytes(text));
    rr_buffer_byte(out, '}');
}

static void add_marker(rr_job *job, const rr_slice *slice, unsigned phase) {
    firefox *firefox = job->state;
    size_t row = row_of(job, slice->track);
    rr_buffer_decimal(cell(firefox, row, MARKER_NAME), rr_job_frame(job, slice->name));
    rr_put_time(cell(firefox, row, MARKER_START), slice->start, MILLISECOND_DIGITS);
    rr_put_time(cell(firefox, row, MARKER_END), slice->end, MILLISECOND_DIGITS);
    rr_buffer_decimal(cell(firefox, row, MARKER_PHASE), phase);
    rr_buffer_decimal(cell(firefox, row, MARKER_CATEGORY),
                      category_of_kind[rr_job_name(job, slice->name)->kind]);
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
    if (!rr_kind_is_call(rr_job_name(job, slice->name)->kind)) add_marker(job, slice, PHASE_INTERVAL);
}

static void instant(rr_job *job, rr_slice *slice) {
    add_marker(job, slice, PHASE_INSTANT);
}

static void put_time(rr_job *job, const char *before, int64_t ns) {
    rr_buffer_string(&job->out.bytes, before);
    rr_put_time(&job->out.bytes, ns, MILLISECOND_DIGITS);
}

static void put_text(rr_job *job, const char *before, rr_bytes text) {
    rr_buffer_string(&job->out.bytes, before);
    rr_text_json(&job->out.bytes, text);
    rr_output_pass(&job->out);
}

static void write_meta(rr_job *job) {
    rr_buffer *out = &job->out.bytes;
    rr_buffer_string(
        out, "{\"meta\":{\"version\":32,\"preprocessedProfileVersion\":60,\"product\":\"Ruby\","
             "\"importedFrom\":\"rrtrace\",\"interval\":0.001,\"processType\":0,\"stackwalk\":0,"
             "\"symbolicated\":true,\"symbolicationNotSupported\":true,\"usesOnlyOneStackType\":true,"
             "\"markerSchema\":[{\"name\":\"rrtrace\",\"display\":[\"marker-chart\",\"marker-table\"],"
             "\"tableLabel\":\"{marker.data.details}\","
             "\"fields\":[{\"key\":\"details\",\"label\":\"Details\",\"format\":\"string\"}]}]");
    put_time(job, ",\"startTime\":", RR_MAX(job->trace->wall_origin, 0));
    put_time(job, ",\"profilingStartTime\":", job->from);
    put_time(job, ",\"profilingEndTime\":", job->to);
    rr_buffer_string(out, ",\"categories\":[");
    for (size_t at = 0; at < RR_COUNT(categories); at++)
        rr_buffer_printf(out, "%s{\"name\":\"%s\",\"color\":\"%s\",\"subcategories\":[\"Other\"]}",
                         at ? "," : "", categories[at][0], categories[at][1]);
    rr_buffer_string(out, "],\"extra\":[{\"label\":\"rrtrace\",\"entries\":[");
    rr_buffer_printf(out, "{\"label\":\"Dropped records\",\"format\":\"integer\",\"value\":%llu}",
                     (unsigned long long)job->reading->dropped);
    for (size_t at = 0; at < job->trace->notes.count; at++) {
        put_text(job, ",{\"label\":\"Note\",\"format\":\"string\",\"value\":",
                 rr_bytes_of(job->trace->notes.items[at].text));
        rr_buffer_byte(out, '}');
    }
    rr_buffer_string(out, "]}]},\"libs\":[],\"pages\":[]");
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
    return category_of_kind[name_of(job, frame)->kind];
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

static void write_table(rr_job *job, const char *name, size_t length, const column *columns) {
    rr_buffer *out = &job->out.bytes;
    rr_buffer_printf(out, ",\n\"%s\":{\"length\":%zu", name, length);
    for (const column *column = columns; column->name; column++) {
        rr_buffer_printf(out, ",\"%s\":[", column->name);
        for (size_t at = 0; at < length; at++) {
            if (at) rr_buffer_byte(out, ',');
            int64_t value = column->value ? column->value(job, at) : -1;
            if (value >= 0)
                rr_buffer_decimal(out, value);
            else
                rr_buffer_string(out, column->constant ? column->constant : "null");
            rr_output_pass(&job->out);
        }
        rr_buffer_byte(out, ']');
    }
    rr_buffer_byte(out, '}');
}

static void write_shared(rr_job *job) {
    firefox *firefox = job->state;
    rr_buffer *out = &job->out.bytes;
    size_t frames = job->frames.count;
    rr_buffer_printf(out, ",\n\"shared\":{\"stackTable\":{\"length\":%llu",
                     (unsigned long long)rr_spool_count(&firefox->spool, STACK_FRAME));
    rr_spool_write(&firefox->spool, ",\"frame\":", STACK_FRAME);
    rr_spool_write(&firefox->spool, ",\"prefix\":", STACK_PREFIX);
    rr_buffer_string(
        out,
        "},\"resourceTable\":{\"length\":0,\"lib\":[],\"name\":[],\"host\":[],\"type\":[]},"
        "\"nativeSymbols\":{\"length\":0,\"libIndex\":[],\"address\":[],\"name\":[],\"functionSize\":[]}");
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
    rr_buffer_string(out, ",\n\"stringArray\":[");
    for (size_t at = 0; at < frames; at++)
        put_text(job, at ? "," : "", rr_job_title(job, job->frames.items[at]));
    for (uint32_t at = 0; at < firefox->paths.ends.count; at++)
        put_text(job, ",", rr_interned(&firefox->paths, at));
    rr_buffer_string(out, "]}");
}

static void write_columns(rr_job *job, size_t row, const char *opening, unsigned first, unsigned last) {
    static const char *const members[ROW_COLUMNS] = {
        ",\"stack\":",   ",\"time\":",  ",\"weight\":",   ",\"name\":", ",\"startTime\":",
        ",\"endTime\":", ",\"phase\":", ",\"category\":", ",\"data\":"};
    rr_spool *spool = &((firefox *)job->state)->spool;
    rr_buffer_printf(&job->out.bytes, "%s\"length\":%llu", opening,
                     (unsigned long long)rr_spool_count(spool, column_of(row, first)));
    for (unsigned column = first; column <= last; column++)
        rr_spool_write(spool, members[column], column_of(row, column));
    rr_buffer_byte(&job->out.bytes, '}');
}

static void write_row(rr_job *job, size_t row, bool first_of_process) {
    rr_buffer *out = &job->out.bytes;
    uint32_t track = ((firefox *)job->state)->rows.items[row].track;
    const rr_process *process = rr_trace_process_of(job->trace, track);
    rr_export_lane lane = rr_job_lane(job, track, 0);
    put_text(job, row ? ",\n{\"name\":" : "\n{\"name\":", rr_job_lane_title(job, lane));
    put_text(job, ",\"processName\":", rr_job_process_title(job, process));
    rr_buffer_printf(out, ",\"pid\":\"%u\",\"tid\":%llu,\"isMainThread\":%s", process->pid,
                     (unsigned long long)lane.id, first_of_process ? "true" : "false");
    put_time(job, ",\"processStartupTime\":", process->begin);
    put_time(job, ",\"registerTime\":", process->begin);
    rr_buffer_string(
        out,
        ",\"processType\":\"default\",\"processShutdownTime\":null,\"unregisterTime\":null,\"pausedRanges\":[]");
    write_columns(job, row, ",\"samples\":{\"weightType\":\"tracing-ms\",", SAMPLE_STACK, SAMPLE_WEIGHT);
    write_columns(job, row, ",\"markers\":{", MARKER_NAME, MARKER_DATA);
    rr_buffer_byte(out, '}');
}

static void end(rr_job *job) {
    firefox *firefox = job->state;
    for (size_t row = 0; row < firefox->rows.count; row++)
        if (firefox->rows.items[row].since >= 0) add_sample(firefox, row, job->to);
    write_meta(job);
    write_shared(job);
    rr_buffer_string(&job->out.bytes, ",\n\"threads\":[");
    bool *seen = rr_alloc(job->trace->processes.count);
    for (size_t row = 0; row < firefox->rows.count; row++) {
        uint32_t process = rr_trace_thread_of(job->trace, firefox->rows.items[row].track)->process;
        write_row(job, row, !seen[process]);
        seen[process] = true;
    }
    rr_buffer_string(&job->out.bytes, "]}\n");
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
