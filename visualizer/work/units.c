#include "work/units.h"

#include "trace/read/open.h"

static bool on_chunk(void *context) {
    rr_units_task *t = context;
    if (t->paths.count == 0)
        atomic_store(&t->task.progress, (float)++t->chunks_walked / (float)t->task.trace.chunks.count);
    return !atomic_load(&t->task.cancelled);
}

static rr_why collect(rr_units_task *t, rr_reading *reading, const rr_why_options *options) {
    reading->after_chunk = on_chunk;
    reading->context = t;
    return rr_why_collect(reading, options);
}

static void take_units(rr_units_task *t, rr_why *why, size_t file) {
    for (size_t i = 0; i < why->units.count; i++)
        *RR_PUSH(t->units) = (rr_found_unit){why->units.items[i], file};
    why->units.count = 0;
    rr_why_free(why);
}

static void read_trace(rr_task *task) {
    rr_units_task *t = (rr_units_task *)task;
    rr_line_texts sources = {.asks_git = true};
    rr_reading reading = rr_reading_begin(&task->trace);
    rr_why why = collect(t, &reading, &(rr_why_options){.periods = true, .sources = &sources});
    take_units(t, &why, 0);
    rr_reading_end(&reading);
    rr_line_texts_free(&sources);
}

/* False if the file is skipped. */
static bool read_file(rr_units_task *t, size_t file) {
    rr_error error;
    rr_trace *trace = rr_trace_open(t->paths.items[file], &error);
    if (!trace) {
        rr_warn(&t->problems, "skipped: %s", error.message);
        return false;
    }
    rr_reading reading = rr_reading_begin(trace);
    rr_why why = collect(t, &reading, &(rr_why_options){0});
    bool whole = reading.warnings.count == 0;
    for (size_t i = 0; i < why.units.count; i++) rr_findings_free(&why.units.items[i].findings);
    if (whole) {
        take_units(t, &why, file);
    } else {
        rr_warn(&t->problems, "skipped: %s is damaged. %s", t->paths.items[file], reading.warnings.items[0]);
        rr_why_free(&why);
    }
    rr_reading_end(&reading);
    rr_trace_close(trace);
    return whole;
}

static void read_files(rr_task *task) {
    rr_units_task *t = (rr_units_task *)task;
    for (size_t file = 0; file < t->paths.count && !atomic_load(&task->cancelled); file++) {
        t->skipped += !read_file(t, file);
        atomic_store(&task->progress, (float)(file + 1) / (float)t->paths.count);
    }
}

static void release(rr_task *task) {
    rr_units_task *t = (rr_units_task *)task;
    for (size_t i = 0; i < t->units.count; i++) rr_why_unit_free(&t->units.items[i].unit);
    for (size_t i = 0; i < t->paths.count; i++) free(t->paths.items[i]);
    free(t->units.items);
    free((void *)t->paths.items);
    rr_warnings_free(&t->problems);
}

rr_units_task *rr_units_of_trace_start(const rr_trace *trace, rr_wake wake) {
    rr_units_task *t = rr_alloc(sizeof *t);
    t->task = (rr_task){.run = read_trace, .release = release, .doing = "Finding the causes"};
    rr_task_start(&t->task, trace, wake);
    return t;
}

rr_units_task *rr_units_of_files_start(char *const *paths, size_t count, rr_wake wake) {
    rr_units_task *t = rr_alloc(sizeof *t);
    t->task = (rr_task){.run = read_files, .release = release, .doing = "Reading the files"};
    for (size_t i = 0; i < count; i++) *RR_PUSH(t->paths) = rr_copy(paths[i], strlen(paths[i]));
    rr_task_start(&t->task, &(rr_trace){0}, wake);
    return t;
}
