#include "trace/copy/copier.h"

#include "base/map.h"
#include "trace/write/stream.h"
#include "wire/details.h"
#include "wire/limits.h"

/* The tables hold 1 + the id in the new file. */
typedef struct rr_copier {
    const rr_trace *trace;
    rr_copy_options options;
    rr_writer *writer;
    uint32_t *names, *threads;
    rr_stream **streams;  /* by process */
    rr_stack **stacks;    /* by track */
    rr_map shared_stacks; /* number -> number in the new file */
    uint64_t events;      /* copied from the present chunk */
    uint8_t details[RR_MAX_DETAILS * 2];
} copier;

static uint32_t name_in_copy(copier *c, uint32_t id) {
    if (c->names[id]) return c->names[id] - 1;
    rr_name name = c->trace->names.items[id];
    if (c->options.rename) name = c->options.rename(c->options.context, &name);
    c->names[id] =
        1 + rr_writer_name(c->writer, name.kind, rr_bytes_of(name.text), rr_bytes_of(name.path), name.line);
    return c->names[id] - 1;
}

/* NOLINTNEXTLINE(misc-no-recursion): no deeper than RR_MAX_STACK_FRAMES */
static uint32_t stack_in_copy(copier *c, uint32_t stack) {
    const rr_stack_entry *top = rr_trace_stack(c->trace, stack);
    if (!top) return 0;
    uint32_t copy = (uint32_t)rr_map_get(&c->shared_stacks, stack);
    if (copy) return copy;
    copy = rr_writer_stack(c->writer, stack_in_copy(c, top->caller), name_in_copy(c, top->name));
    rr_map_set(&c->shared_stacks, stack, copy);
    return copy;
}

/* Leaves out the entries that are among `written`. */
static rr_bytes details_in_copy(copier *c, rr_bytes details, rr_bytes written) {
    rr_details copy = RR_DETAILS_IN(c->details);
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);) {
        rr_buffer frames = {0};
        if (detail.type == RR_DETAIL_NAME)
            detail.number = name_in_copy(
                c, (uint64_t)detail.number < c->trace->names.count ? (uint32_t)detail.number : 0);
        if (detail.type == RR_DETAIL_FRAMES) {
            for (rr_cursor ids = rr_cursor_over(detail.bytes); rr_cursor_more(&ids);)
                rr_buffer_varint(&frames, name_in_copy(c, rr_cursor_below(&ids, c->trace->names.count)));
            detail.bytes = rr_buffer_bytes(&frames);
        }
        if (detail.type == RR_DETAIL_STACK) {
            rr_buffer_varint(&frames, stack_in_copy(c, rr_detail_stack(&detail)));
            detail.bytes = rr_buffer_bytes(&frames);
        }
        size_t before = copy.size;
        rr_details_add(&copy, &detail);
        if (written.size && memmem(written.data, written.size, copy.data + before, copy.size - before))
            copy.size = before;
        rr_buffer_free(&frames);
    }
    return rr_details_bytes(&copy);
}

static rr_stream *stream_of(copier *c, uint32_t id) {
    if (c->streams[id]) return c->streams[id];
    const rr_process *process = &c->trace->processes.items[id];
    rr_buffer details = {0};
    rr_bytes own = details_in_copy(c, process->details, (rr_bytes){0});
    rr_buffer_append(&details, c->options.process_details.data, c->options.process_details.size);
    rr_buffer_append(&details, own.data, own.size);
    uint32_t copy = rr_writer_process(c->writer, process->pid, rr_buffer_bytes(&details));
    rr_buffer_free(&details);
    for (size_t i = 0; i < c->trace->notes.count; i++)
        if (c->trace->notes.items[i].process == id)
            rr_writer_note(c->writer, copy, c->trace->notes.items[i].code,
                           rr_bytes_of(c->trace->notes.items[i].text));
    c->streams[id] = rr_alloc(sizeof(rr_stream));
    rr_stream_init(c->streams[id], c->writer, copy, RR_MAX(process->begin + c->options.shift, 0));
    return c->streams[id];
}

static bool is_wanted(const copier *c, uint32_t track) {
    return !c->options.threads || c->options.threads[c->trace->tracks.items[track].thread];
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
    if (!is_wanted(c, span->track)) return;
    rr_stream *stream = use(c, span->track);
    uint32_t name = name_in_copy(c, span->name);
    span->user = span->flags;
    if (span->flags || span->details.size)
        rr_stream_enter_with(stream, span->start + c->options.shift, name, span->flags,
                             details_in_copy(c, span->details, (rr_bytes){0}));
    else
        rr_stream_enter(stream, span->start + c->options.shift, name);
}

/* A span's details now include those of its start, which the copy has. */
static void on_leave(void *context, rr_span *span) {
    copier *c = context;
    if (!is_wanted(c, span->track)) return;
    rr_stream *stream = use(c, span->track);
    if (span->flags == span->user && !span->details.size) {
        rr_stream_leave(stream, span->end + c->options.shift);
        return;
    }
    const rr_stack *stack = stream->stack;
    size_t size = stack->open.items[stack->open.count - 1].details_size;
    rr_bytes written = {size ? stack->details.data + stack->details.size - size : NULL, size};
    rr_stream_leave_with(stream, span->end + c->options.shift, span->flags,
                         details_in_copy(c, span->details, written));
}

static void on_instant(void *context, rr_span *span) {
    copier *c = context;
    rr_kind kind = c->trace->names.items[span->name].kind;
    if (!is_wanted(c, span->track) && !rr_kind_has(kind, RR_TRAIT_PROCESS_WIDE)) return;
    rr_stream *stream = use(c, span->track);
    rr_detail dropped;
    if (kind == RR_KIND_GAP && rr_details_find(span->details, "dropped", RR_DETAIL_INT, &dropped))
        stream->meta.dropped += (uint64_t)dropped.number;
    rr_stream_instant(stream, span->start + c->options.shift, name_in_copy(c, span->name), span->flags,
                      details_in_copy(c, span->details, (rr_bytes){0}));
}

static void on_pause(void *context, uint32_t track, int64_t time, bool paused) {
    copier *c = context;
    if (is_wanted(c, track)) rr_stream_pause(use(c, track), time + c->options.shift, paused);
}

/* How many ring records lie in a part of a chunk is not known, so there its events are counted. */
static bool on_chunk(void *context, size_t after) {
    copier *c = context;
    const rr_chunk_meta *meta = &c->trace->chunks.items[after - 1].meta;
    bool whole = !c->options.threads && meta->begin >= c->options.from &&
                 (!c->options.to || meta->end <= c->options.to);
    if (c->events) stream_of(c, meta->process)->meta.records += whole ? meta->records : c->events;
    c->events = 0;
    return true;
}

const rr_visitor rr_copier_visitor = {on_enter, on_leave, on_instant, on_pause, on_chunk};

rr_copier *rr_copier_new(const rr_trace *trace, rr_writer *writer, const rr_copy_options *options) {
    copier *c = rr_alloc(sizeof *c);
    c->trace = trace;
    c->options = *options;
    c->writer = writer;
    c->names = rr_alloc((trace->names.count + 1) * sizeof(uint32_t));
    c->threads = rr_alloc((trace->threads.count + 1) * sizeof(uint32_t));
    c->streams = rr_alloc((trace->processes.count + 1) * sizeof(rr_stream *));
    c->stacks = rr_alloc((trace->tracks.count + 1) * sizeof(rr_stack *));
    return c;
}

bool rr_copier_has_process(const rr_copier *c, uint32_t process) {
    return c->streams[process] != NULL;
}

void rr_copier_note(rr_copier *c, uint32_t process, const char *code, const char *text) {
    rr_writer_note(c->writer, stream_of(c, process)->meta.process, code, rr_bytes_of(text));
}

void rr_copier_end_process(rr_copier *c, uint32_t process, int64_t time) {
    rr_stream_end(stream_of(c, process), time + c->options.shift);
    free(c->streams[process]);
    c->streams[process] = NULL;
}

void rr_copier_free(rr_copier *c) {
    for (size_t i = 0; i < c->trace->tracks.count; i++) {
        if (c->stacks[i]) rr_stack_free(c->stacks[i]);
        free(c->stacks[i]);
    }
    rr_map_free(&c->shared_stacks);
    free(c->names);
    free(c->threads);
    free((void *)c->streams);
    free((void *)c->stacks);
    free(c);
}
