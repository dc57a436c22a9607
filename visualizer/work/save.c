#include "work/save.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/map.h"
#include "trace/write/stream.h"
#include "wire/details.h"
#include "wire/limits.h"

/* The tables hold 1 + the id in the new file, which gets only what the range uses. */
typedef struct {
    const rr_trace *trace;
    const rr_range *range;
    rr_writer *writer;
    uint32_t *names, *threads;
    rr_stream **streams;  /* by process */
    rr_stack **stacks;    /* by track */
    rr_map shared_stacks; /* number -> number in the new file */
    uint64_t events;      /* copied from the present chunk */
    uint8_t details[RR_MAX_DETAILS * 2];
} copier;

static uint32_t name_in_copy(copier *c, uint32_t id) {
    const rr_name *name = &c->trace->names.items[id];
    if (!c->names[id])
        c->names[id] = 1 + rr_writer_name(c->writer, name->kind, rr_bytes_of(name->text),
                                          rr_bytes_of(name->path), name->line);
    return c->names[id] - 1;
}

static uint32_t stack_in_copy(copier *c, uint32_t stack) {
    const rr_stack_entry *top = rr_trace_stack(c->trace, stack);
    if (!top) return 0;
    uint32_t copy = (uint32_t)rr_map_get(&c->shared_stacks, stack);
    if (copy) return copy;
    copy = rr_writer_stack(c->writer, stack_in_copy(c, top->caller), name_in_copy(c, top->name));
    rr_map_set(&c->shared_stacks, stack, copy);
    return copy;
}

static rr_bytes details_in_copy(copier *c, rr_bytes details) {
    rr_details copy = RR_DETAILS_IN(c->details);
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);) {
        rr_buffer frames = {0};
        if (detail.type == RR_DETAIL_NAME) detail.number = name_in_copy(c, (uint32_t)detail.number);
        if (detail.type == RR_DETAIL_FRAMES) {
            for (rr_cursor ids = rr_cursor_over(detail.bytes); rr_cursor_more(&ids);)
                rr_buffer_varint(&frames, name_in_copy(c, rr_cursor_below(&ids, c->trace->names.count)));
            detail.bytes = rr_buffer_bytes(&frames);
        }
        if (detail.type == RR_DETAIL_STACK) {
            rr_buffer_varint(&frames, stack_in_copy(c, rr_detail_stack(&detail)));
            detail.bytes = rr_buffer_bytes(&frames);
        }
        rr_details_add(&copy, &detail);
        rr_buffer_free(&frames);
    }
    return rr_details_bytes(&copy);
}

static rr_stream *stream_of(copier *c, uint32_t id) {
    if (c->streams[id]) return c->streams[id];
    const rr_process *process = &c->trace->processes.items[id];
    uint32_t copy = rr_writer_process(c->writer, process->pid, details_in_copy(c, process->details));
    for (size_t i = 0; i < c->trace->notes.count; i++)
        if (c->trace->notes.items[i].process == id)
            rr_writer_note(c->writer, copy, c->trace->notes.items[i].code,
                           rr_bytes_of(c->trace->notes.items[i].text));
    c->streams[id] = rr_alloc(sizeof(rr_stream));
    rr_stream_init(c->streams[id], c->writer, copy, RR_MAX(process->begin - c->range->from, 0));
    return c->streams[id];
}

static rr_stream *use(copier *c, uint32_t id) {
    const rr_track *track = &c->trace->tracks.items[id];
    const rr_thread *thread = &c->trace->threads.items[track->thread];
    rr_stream *stream = stream_of(c, thread->process);
    uint32_t *known = &c->threads[track->thread];
    if (!*known) {
        *known = 1 + rr_writer_thread(c->writer, stream->meta.process, thread->number);
        if (*thread->name) rr_writer_thread_name(c->writer, *known - 1, rr_bytes_of(thread->name));
    }
    if (!c->stacks[id]) {
        c->stacks[id] = rr_alloc(sizeof(rr_stack));
        c->stacks[id]->track = rr_writer_track(c->writer, *known - 1, track->states, track->fiber);
    }
    if (stream->stack != c->stacks[id]) rr_stream_use(stream, c->stacks[id]);
    c->events++;
    return stream;
}

static void on_enter(void *context, rr_span *span) {
    copier *c = context;
    rr_stream *stream = use(c, span->track);
    uint32_t name = name_in_copy(c, span->name);
    span->user = span->flags;
    if (span->flags || span->details.size)
        rr_stream_enter_with(stream, span->start - c->range->from, name, span->flags,
                             details_in_copy(c, span->details));
    else
        rr_stream_enter(stream, span->start - c->range->from, name);
}

static void on_leave(void *context, rr_span *span) {
    copier *c = context;
    rr_stream *stream = use(c, span->track);
    if (span->flags != span->user || span->details.size)
        rr_stream_leave_with(stream, span->end - c->range->from, span->flags,
                             details_in_copy(c, span->details));
    else
        rr_stream_leave(stream, span->end - c->range->from);
}

static void on_instant(void *context, rr_span *span) {
    copier *c = context;
    rr_stream *stream = use(c, span->track);
    rr_detail dropped;
    if (c->trace->names.items[span->name].kind == RR_KIND_GAP &&
        rr_details_find(span->details, "dropped", RR_DETAIL_INT, &dropped))
        stream->meta.dropped += (uint64_t)dropped.number;
    rr_stream_instant(stream, span->start - c->range->from, name_in_copy(c, span->name), span->flags,
                      details_in_copy(c, span->details));
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    copier *c = context;
    rr_stream_pause(use(c, track), time - c->range->from, paused);
}

/* How many ring records lie in a part of a chunk is not known, so there its events are counted. */
static bool on_chunk(void *context, size_t after) {
    copier *c = context;
    const rr_chunk_meta *meta = &c->trace->chunks.items[after - 1].meta;
    bool whole = meta->begin >= c->range->from && meta->end <= c->range->to;
    if (c->events) stream_of(c, meta->process)->meta.records += whole ? meta->records : c->events;
    c->events = 0;
    return true;
}

/* The gap that closes a cut trace is in no chunk, and the copy must not hide it. */
static void copy_closing_gap(copier *c) {
    const rr_trace *trace = c->trace;
    if (!trace->ends_in_gap || c->range->to < trace->duration || trace->tracks.count == 0) return;
    uint8_t bytes[32];
    rr_details details = RR_DETAILS_IN(bytes);
    rr_details_int(&details, "dropped", (int64_t)trace->lost);
    on_instant(
        c,
        &(rr_span){.start = trace->duration, .name = trace->gap_name, .details = rr_details_bytes(&details)});
}

static bool in_range(const rr_range *range, const rr_trace *trace, uint32_t process) {
    return trace->processes.items[process].begin <= range->to &&
           rr_range_end(range, trace, process) >= range->from;
}

/* Those that did nothing in the range are kept too: a file with no process reads as one that was cut. */
static void end_processes(copier *c, bool damaged) {
    for (uint32_t i = 0; i < c->trace->processes.count; i++) {
        if (!c->streams[i] && !in_range(c->range, c->trace, i)) continue;
        rr_stream *stream = stream_of(c, i);
        if (damaged)
            rr_writer_note(
                c->writer, stream->meta.process, "source_damaged",
                rr_bytes_of("The trace that this was saved from was damaged, so some events are missing."));
        rr_stream_end(stream, rr_range_end(c->range, c->trace, i) - c->range->from);
        free(stream);
    }
}

static int copy_range(rr_save *save, int fd) {
    static const rr_visitor visitor = {on_enter, on_leave, on_instant, on_pause, on_chunk};
    const rr_trace *trace = &save->task.trace;
    copier *c = rr_alloc(sizeof *c);
    c->trace = trace;
    c->range = &save->range;
    c->writer = rr_writer_new(fd, trace->wall_origin + save->range.from);
    c->names = rr_alloc((trace->names.count + 1) * sizeof(uint32_t));
    c->threads = rr_alloc((trace->threads.count + 1) * sizeof(uint32_t));
    c->streams = rr_alloc((trace->processes.count + 1) * sizeof(rr_stream *));
    c->stacks = rr_alloc((trace->tracks.count + 1) * sizeof(rr_stack *));
    rr_range_walk(&save->task, &save->range, &visitor, c);
    copy_closing_gap(c);
    end_processes(c, save->task.problem.message[0]);
    for (size_t i = 0; i < trace->tracks.count; i++) {
        if (c->stacks[i]) rr_stack_free(c->stacks[i]);
        free(c->stacks[i]);
    }
    int failure = rr_writer_close(c->writer);
    rr_map_free(&c->shared_stacks);
    free(c->names);
    free(c->threads);
    free(c->streams);
    free(c->stacks);
    free(c);
    return failure;
}

/* `path` holds the folder, and gets the file's name. */
static int create_file(rr_save *save) {
    char stamp[32];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    size_t used = strlen(save->path);
    snprintf(save->path + used, sizeof save->path - used, "/rrtrace-%s.rrtrace", stamp);
    for (int attempt = 2;; attempt++) {
        int fd = open(save->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (fd >= 0 || errno != EEXIST) return fd;
        snprintf(save->path + used, sizeof save->path - used, "/rrtrace-%s-%d.rrtrace", stamp, attempt);
    }
}

static void run(rr_task *task) {
    rr_save *save = (rr_save *)task;
    bool any = false;
    for (uint32_t i = 0; i < task->trace.processes.count; i++) any |= in_range(&save->range, &task->trace, i);
    if (!any) {
        rr_fail(&save->error, "There is nothing to save: no process was being traced then.");
        return;
    }
    int fd = create_file(save);
    int failure = fd < 0 ? errno : copy_range(save, fd);
    if (fd >= 0 && close(fd) != 0 && !failure) failure = errno;
    if (atomic_load(&task->cancelled)) failure = ECANCELED;
    save->saved = !failure;
    if (failure) rr_fail(&save->error, "Cannot save %s: %s", save->path, strerror(failure));
    if (failure && fd >= 0) unlink(save->path);
}

static void release(rr_task *task) {
    free(((rr_save *)task)->range.open_tracks.items);
}

rr_save *rr_save_start(rr_timeline *timeline, int64_t from, int64_t to, const char *folder, rr_wake wake) {
    rr_save *save = rr_alloc(sizeof *save);
    save->task = (rr_task){.run = run, .release = release, .doing = "Saving"};
    save->range = rr_range_of(timeline, from, to);
    snprintf(save->path, sizeof save->path, "%.4096s", folder);
    rr_task_start(&save->task, timeline->trace, wake);
    return save;
}
