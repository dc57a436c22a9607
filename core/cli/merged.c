#include "cli/merged.h"

#include <errno.h>
#include <unistd.h>

#include "analysis/describe.h"
#include "trace/copy/copier.h"
#include "trace/read/open.h"
#include "wire/details.h"
#include "wire/limits.h"

static const char NARROWED[] = "Of each save, only the thread of its request, job or test is counted.";

typedef struct {
    int fd;
    rr_writer *writer; /* from the first file on */
    int64_t end;
    size_t processes, threads, tracks;
    rr_buffer directory;    /* of the first file */
    rr_bytes own_directory; /* of the file at hand */
    rr_buffer text, path;
} merger;

static _Noreturn void fail_to_keep(int cause) {
    rr_error error;
    errno = cause;
    rr_fail_errno(&error, "cannot keep the traces in a temporary file (TMPDIR says where it goes)");
    rr_command_fail(&error);
}

/* Each deploy may have a folder of its own, and each process its own names for compiled templates. */
static rr_name common_name(void *context, const rr_name *name) {
    merger *merger = context;
    rr_name common = *name;
    if (rr_kind_is_call(name->kind)) {
        merger->text.size = 0;
        rr_describe_steady_name(&merger->text, name->text);
        common.text = rr_buffer_terminated(&merger->text);
    }
    rr_bytes own = merger->own_directory;
    if (own.size && merger->directory.size && strlen(name->path) > own.size && name->path[own.size] == '/' &&
        memcmp(name->path, own.data, own.size) == 0) {
        merger->path.size = 0;
        rr_buffer_append(&merger->path, merger->directory.data, merger->directory.size);
        rr_buffer_string(&merger->path, name->path + own.size);
        common.path = rr_buffer_terminated(&merger->path);
    }
    return common;
}

/* NULL for all of them. */
static bool *threads_of_units(const rr_trace *trace, const rr_why *why) {
    if (why->units.count == 0 || strcmp(why->units.items->kind, "run") == 0 ||
        !rr_bytes_equal(rr_describe_text(trace->processes.items->details, "mode"), rr_bytes_of("flight")))
        return NULL;
    bool *threads = rr_alloc(trace->threads.count);
    for (size_t at = 0; at < why->units.count; at++)
        threads[trace->tracks.items[why->units.items[at].track].thread] = true;
    return threads;
}

static void make_room(merger *merger, const rr_trace *trace) {
    merger->processes += trace->processes.count;
    merger->threads += trace->threads.count;
    merger->tracks += trace->tracks.count;
    if (merger->processes > RR_MAX_PROCESSES || merger->threads > RR_MAX_THREADS ||
        merger->tracks > RR_MAX_TRACKS || merger->end + trace->duration >= RR_MAX_TIME) {
        rr_say("together the files hold more than one trace can; give fewer of them");
        exit(RR_EXIT_FAILURE);
    }
    merger->own_directory = rr_describe_directory(trace);
    if (merger->writer) return;
    merger->writer = rr_writer_new(merger->fd, trace->wall_origin);
    rr_buffer_append(&merger->directory, merger->own_directory.data, merger->own_directory.size);
}

static void append(merger *merger, rr_reading *reading, const rr_why *why) {
    const rr_trace *trace = reading->trace;
    make_room(merger, trace);
    uint8_t room[RR_MAX_TEXT];
    rr_details source = RR_DETAILS_IN(room);
    rr_details_int(&source, "file_start_ns", merger->end);
    rr_details_text(&source, "file", rr_bytes_of(trace->path));
    bool *threads = threads_of_units(trace, why);
    rr_copier *copier = rr_copier_new(trace, merger->writer,
                                      &(rr_copy_options){.shift = merger->end,
                                                         .threads = threads,
                                                         .process_details = rr_details_bytes(&source),
                                                         .rename = common_name,
                                                         .context = merger});
    rr_reading_walk(reading, &rr_copier_visitor, copier);
    if (threads) rr_copier_note(copier, 0, "units_only", NARROWED);
    for (uint32_t at = 0; at < trace->processes.count; at++)
        rr_copier_end_process(copier, at, trace->processes.items[at].end);
    rr_copier_free(copier);
    free(threads);
    merger->end += trace->duration;
    if (rr_writer_failure(merger->writer)) fail_to_keep(rr_writer_failure(merger->writer));
}

rr_reading *rr_merged_open(rr_inputs *inputs, rr_merge_watcher *watcher, void *context) {
    if (!inputs->several) return rr_inputs_next(inputs);
    merger merger = {.fd = rr_file_temporary()};
    if (merger.fd < 0) fail_to_keep(errno);
    for (rr_reading *reading; (reading = rr_inputs_next(inputs)); rr_command_close(reading)) {
        rr_why why = rr_why_collect(reading, &(rr_why_options){0});
        if (!rr_inputs_skip_if_damaged(inputs, reading)) {
            if (watcher) watcher(context, reading->trace, &why);
            append(&merger, reading, &why);
        }
        rr_why_free(&why);
    }
    int failure = rr_writer_close(merger.writer);
    if (failure) fail_to_keep(failure);
    rr_buffer_free(&merger.directory);
    rr_buffer_free(&merger.text);
    rr_buffer_free(&merger.path);
    rr_error error;
    rr_trace *trace = rr_trace_follow(merger.fd, "the traces together", &error);
    if (!trace) rr_command_fail(&error);
    return rr_command_read(trace);
}
