#include "trace/read/walker.h"

#include "trace/format/column.h"
#include "trace/format/file.h"
#include "wire/details.h"
#include "wire/limits.h"

typedef struct {
    RR_ARRAY(rr_span) open;
    int64_t away, paused_at;
    uint32_t id;
    bool paused;
} track_state;

typedef struct {
    RR_ARRAY(track_state *) tracks; /* those met since the process was last let go */
    size_t sweep_at;                /* that many tracks */
    uint64_t next_sequence;
    int64_t time;
    int64_t resumed_at; /* where the walk went on after its last break, or 0 */
} process_state;

struct rr_walker {
    const rr_trace *trace;
    rr_visitor visitor;
    void *context;
    void (*adopt)(void *context, uint32_t track, uint32_t process);
    RR_ARRAY(track_state *) tracks;
    RR_ARRAY(process_state) processes;
    bool clips;
    size_t room_for_spans, open_details;
    rr_packer packer;
    rr_buffer body, columns[RR_COLUMNS];
};

/* Where the decoding of a chunk stands. */
typedef struct {
    rr_walker *walker;
    uint32_t process;
    track_state *track;
    rr_cursor extras;
} position;

RR_INLINE int64_t time_away(const track_state *track, int64_t time) {
    return track->paused ? track->away + (time - track->paused_at) : track->away;
}

static RR_NOINLINE bool deepen(rr_walker *walker, track_state *track) {
    if (track->open.count >= RR_MAX_DEPTH || walker->room_for_spans > 2 * (size_t)RR_MAX_OPEN_SPANS)
        return false;
    walker->room_for_spans -= track->open.capacity;
    RR_RESERVE(track->open, track->open.count + 1);
    walker->room_for_spans += track->open.capacity;
    return true;
}

/* The slot above the open spans, or NULL past a limit. */
RR_INLINE rr_span *next_span(rr_walker *walker, track_state *track, int64_t time, uint32_t name) {
    if (RR_UNLIKELY(track->open.count >= track->open.capacity) && !deepen(walker, track)) return NULL;
    rr_span *span = &track->open.items[track->open.count];
    span->start = span->end = time;
    span->away_ns = span->nested_ns = span->callee_ns = 0;
    span->name = name;
    span->track = track->id;
    span->depth = (uint32_t)track->open.count;
    span->flags = 0;
    span->details = (rr_bytes){0};
    span->user = 0;
    return span;
}

RR_INLINE void enter(rr_walker *walker, track_state *track, rr_span *span, int64_t time) {
    span->away_ns = -time_away(track, time);
    track->open.count++;
    if (walker->visitor.enter) walker->visitor.enter(walker->context, span);
}

RR_INLINE void leave(rr_walker *walker, track_state *track, int64_t time) {
    rr_span *span = &track->open.items[track->open.count - 1];
    span->end = time;
    span->away_ns += time_away(track, time);
    if (span->depth) {
        int64_t active = time - span->start - span->away_ns;
        span[-1].nested_ns += active;
        span[-1].callee_ns +=
            rr_kind_is_call(walker->trace->names.items[span->name].kind) ? active : span->callee_ns;
    }
    if (walker->visitor.leave) walker->visitor.leave(walker->context, span);
    if (RR_UNLIKELY(span->details.data)) {
        walker->open_details -= span->details.size;
        free((void *)span->details.data);
    }
    track->open.count--;
}

/* The arguments at a span's end take the place of those at its start. */
static void drop_old_args(rr_walker *walker, rr_span *span, rr_bytes more) {
    rr_detail entry;
    rr_cursor cursor = rr_cursor_over(span->details);
    for (const uint8_t *from = cursor.at; rr_details_next(&cursor, &entry); from = cursor.at) {
        if (entry.type != RR_DETAIL_GROUP) continue;
        if (!rr_details_find(more, "args", RR_DETAIL_GROUP, &entry)) return;
        memmove((void *)from, cursor.at, (size_t)(cursor.end - cursor.at));
        span->details.size -= (size_t)(cursor.at - from);
        walker->open_details -= (size_t)(cursor.at - from);
        return;
    }
}

/* A span outlives the chunk that its details came in. */
static void add_details(rr_walker *walker, rr_span *span, rr_bytes more) {
    if (more.size == 0) return;
    if (span->details.data) drop_old_args(walker, span, more);
    walker->open_details += more.size;
    uint8_t *all = rr_alloc(span->details.size + more.size);
    if (span->details.data) memcpy(all, span->details.data, span->details.size);
    memcpy(all + span->details.size, more.data, more.size);
    free((void *)span->details.data);
    span->details = (rr_bytes){all, span->details.size + more.size};
}

static void set_paused(rr_walker *walker, track_state *track, int64_t time, bool paused) {
    if (track->paused == paused) return;
    track->away = time_away(track, time);
    track->paused = paused;
    track->paused_at = time;
    if (walker->visitor.pause) walker->visitor.pause(walker->context, track->id, time, paused);
}

static void forget(rr_walker *walker, track_state *track) {
    walker->tracks.items[track->id] = NULL;
    walker->room_for_spans -= track->open.capacity;
    free(track->open.items);
    free(track);
}

static void let_go(rr_walker *walker, process_state *process, uint32_t flag) {
    for (size_t at = 0; at < process->tracks.count; at++) {
        track_state *track = process->tracks.items[at];
        while (track->open.count) {
            track->open.items[track->open.count - 1].flags |= flag;
            leave(walker, track, process->time);
        }
        forget(walker, track);
    }
    process->tracks.count = 0;
}

/* Between chunks a track with no open span can go, since a chunk says all that there is to know of it. */
static void sweep(rr_walker *walker, process_state *process) {
    enum { FEW = 1024 };
    if (process->tracks.count < RR_MAX(process->sweep_at, FEW)) return;
    size_t kept = 0;
    for (size_t at = 0; at < process->tracks.count; at++) {
        track_state *track = process->tracks.items[at];
        if (track->open.count)
            process->tracks.items[kept++] = track;
        else
            forget(walker, track);
    }
    process->tracks.count = kept;
    process->sweep_at = 2 * kept;
}

static bool names_exist(const rr_trace *trace, rr_bytes details) {
    rr_cursor cursor = rr_cursor_over(details);
    for (rr_detail detail; rr_details_next(&cursor, &detail);) {
        if (detail.type == RR_DETAIL_NAME && (uint64_t)detail.number >= trace->names.count) return false;
        if (detail.type != RR_DETAIL_FRAMES) continue;
        rr_cursor frames = rr_cursor_over(detail.bytes);
        while (rr_cursor_more(&frames)) rr_cursor_below(&frames, trace->names.count);
        if (frames.failed) return false;
    }
    return !cursor.failed;
}

static rr_bytes read_details(position *at) {
    rr_bytes details = rr_cursor_sized(&at->extras);
    if (details.size > 4 * (size_t)RR_MAX_DETAILS ||
        at->walker->open_details + details.size > RR_MAX_OPEN_DETAILS ||
        !names_exist(at->walker->trace, details))
        at->extras.failed = true;
    return details;
}

static uint32_t read_name(position *at) {
    return rr_cursor_below(&at->extras, at->walker->trace->names.count);
}

static uint32_t read_flags(position *at) {
    return (uint32_t)rr_cursor_varint(&at->extras) & RR_SPAN_STORED_FLAGS;
}

static bool read_open_spans(position *at, int64_t time, bool known) {
    track_state *track = at->track;
    bool paused = rr_cursor_varint(&at->extras);
    uint32_t depth = rr_cursor_below(&at->extras, RR_MAX_DEPTH + 1);
    if (known && depth != track->open.count) return false;
    int64_t earliest = at->walker->processes.items[at->process].resumed_at;
    if (earliest && paused) earliest = time; /* nobody knows for how long it has been away */
    for (uint64_t parent_age = (uint64_t)time; depth; depth--) {
        uint32_t name = read_name(at);
        uint32_t flags = read_flags(at);
        uint64_t age = rr_cursor_varint(&at->extras);
        rr_bytes details = read_details(at);
        if (at->extras.failed || age > parent_age) return false;
        parent_age = age;
        if (known) continue;
        rr_span *span = next_span(at->walker, track, RR_MAX(time - (int64_t)age, earliest), name);
        if (!span) return false;
        span->flags = flags | RR_SPAN_CARRIED | (earliest ? RR_SPAN_CLIPPED : 0);
        add_details(at->walker, span, details);
        enter(at->walker, track, span, time);
    }
    set_paused(at->walker, track, time, paused);
    return !at->extras.failed;
}

static bool belongs(const rr_trace *trace, uint32_t track, uint32_t process) {
    return track < trace->tracks.count && rr_trace_thread_of(trace, track)->process == process;
}

static bool switch_track(position *at, int64_t time, bool first) {
    rr_walker *walker = at->walker;
    uint32_t id = rr_cursor_below(&at->extras, RR_MAX_TRACKS);
    if (at->extras.failed) return false;
    bool in_use = id < walker->tracks.count && walker->tracks.items[id];
    if (walker->adopt && !in_use && !belongs(walker->trace, id, at->process))
        walker->adopt(walker->context, id, at->process);
    if (!belongs(walker->trace, id, at->process)) return false;
    track_state **slot = RR_AT(walker->tracks, id);
    if (!in_use) {
        *slot = rr_alloc(sizeof **slot);
        (*slot)->id = id;
        *RR_PUSH(walker->processes.items[at->process].tracks) = *slot;
    }
    at->track = *slot;
    return first ? read_open_spans(at, time, in_use) : in_use;
}

static RR_NOINLINE bool run_rare_op(position *at, uint64_t op, int64_t time) {
    rr_walker *walker = at->walker;
    track_state *track = at->track;
    if (op == RR_OP_PAUSE || op == RR_OP_RESUME) {
        set_paused(walker, track, time, op == RR_OP_PAUSE);
        return true;
    }
    uint32_t name = op == RR_OP_LEAVE_WITH ? 0 : read_name(at);
    uint32_t flags = read_flags(at);
    rr_bytes details = read_details(at);
    if (at->extras.failed) return false;
    if (op == RR_OP_LEAVE_WITH) {
        if (track->open.count == 0) return false;
        track->open.items[track->open.count - 1].flags |= flags;
        add_details(walker, &track->open.items[track->open.count - 1], details);
        leave(walker, track, time);
        return true;
    }
    rr_span *span = next_span(walker, track, time, name);
    if (!span) return false;
    span->flags = flags;
    if (op == RR_OP_ENTER_WITH) {
        add_details(walker, span, details);
        enter(walker, track, span, time);
    } else if (walker->visitor.instant) {
        span->details = details;
        walker->visitor.instant(walker->context, span);
    }
    return true;
}

/* Leaves `*clock` at the last good op. */
static bool run_ops(position *at, rr_cursor ops, rr_cursor times, int64_t *clock, int64_t end) {
    rr_walker *walker = at->walker;
    track_state *track = NULL;
    size_t names = walker->trace->names.count;
    int64_t time = *clock;
    bool good = true;
    while (good && ops.at != ops.end) {
        uint64_t op = rr_cursor_varint(&ops);
        if (RR_UNLIKELY(op == RR_OP_TRACK || op == RR_OP_TRACK_FIRST)) {
            good = switch_track(at, time, op == RR_OP_TRACK_FIRST);
            track = at->track;
            continue;
        }
        uint64_t elapsed = rr_cursor_varint(&times);
        good = track && elapsed <= (uint64_t)(end - time) && !times.failed && !ops.failed;
        if (RR_UNLIKELY(!good)) break;
        time += (int64_t)elapsed;
        if (op >= RR_OP_ENTER) {
            rr_span *span = op - RR_OP_ENTER < names
                                ? next_span(walker, track, time, (uint32_t)(op - RR_OP_ENTER))
                                : NULL;
            good = span != NULL;
            if (RR_LIKELY(good)) enter(walker, track, span, time);
        } else if (RR_LIKELY(op == RR_OP_LEAVE)) {
            good = track->open.count != 0;
            if (RR_LIKELY(good)) leave(walker, track, time);
        } else {
            good = run_rare_op(at, op, time);
        }
    }
    *clock = time;
    return good;
}

static bool decode(rr_walker *walker, const rr_chunk *chunk, process_state *process) {
    const rr_chunk_meta *meta = &chunk->meta;
    if (meta->columns[RR_COLUMN_OPS].size > RR_CHUNK_EVENTS * 8 ||
        meta->columns[RR_COLUMN_TIMES].size > RR_CHUNK_EVENTS * RR_VARINT_MAX ||
        !rr_block_read(walker->trace->fd, &chunk->block, &walker->body))
        return false;
    rr_cursor stored = rr_cursor_over(rr_buffer_bytes(&walker->body));
    rr_cursor columns[RR_COLUMNS];
    for (size_t at = 0; at < RR_COLUMNS; at++)
        columns[at] = rr_cursor_over(
            rr_column_unpack(&walker->packer, meta->columns[at], &stored, &walker->columns[at]));
    if (stored.failed) return false;

    position at = {walker, meta->process, NULL, columns[RR_COLUMN_EXTRAS]};
    process->time = meta->begin;
    if (!run_ops(&at, columns[RR_COLUMN_OPS], columns[RR_COLUMN_TIMES], &process->time, meta->end))
        return false;
    process->time = meta->end;
    return true;
}

rr_walk_result rr_walker_chunk(rr_walker *walker, size_t index, rr_error *error) {
    const rr_chunk *chunk = &walker->trace->chunks.items[index];
    process_state *process = RR_AT(walker->processes, chunk->meta.process);
    if (chunk->meta.sequence != process->next_sequence || chunk->meta.begin < process->time) {
        let_go(walker, process, RR_SPAN_CUT);
        if (walker->clips && process->next_sequence) process->resumed_at = chunk->meta.begin;
    }
    process->next_sequence = (uint64_t)chunk->meta.sequence + 1;
    sweep(walker, process);
    if (decode(walker, chunk, process)) return RR_WALK_OK;
    let_go(walker, process, RR_SPAN_CUT);
    if (walker->clips) process->resumed_at = chunk->meta.end;
    rr_fail(error, "The chunk at byte %llu is damaged; its %llu records are missing.",
            (unsigned long long)chunk->block.body_offset, (unsigned long long)chunk->meta.records);
    return RR_WALK_DAMAGED;
}

rr_walker *rr_walker_new(const rr_trace *trace, const rr_visitor *visitor, void *context) {
    rr_walker *walker = rr_alloc(sizeof *walker);
    *walker = (rr_walker){.trace = trace, .visitor = *visitor, .context = context};
    return walker;
}

void rr_walker_clip_at_breaks(rr_walker *walker) {
    walker->clips = true;
}

void rr_walker_on_stray_track(rr_walker *walker,
                              void (*adopt)(void *context, uint32_t track, uint32_t process)) {
    walker->adopt = adopt;
}

rr_span *rr_walker_stack(const rr_walker *walker, uint32_t track, size_t *depth) {
    const track_state *state = track < walker->tracks.count ? walker->tracks.items[track] : NULL;
    *depth = state ? state->open.count : 0;
    return state ? state->open.items : NULL;
}

void rr_walker_finish(rr_walker *walker) {
    for (size_t at = 0; at < walker->processes.count; at++)
        let_go(walker, &walker->processes.items[at], RR_SPAN_OPEN);
}

void rr_walker_free(rr_walker *walker) {
    walker->visitor = (rr_visitor){0};
    rr_walker_finish(walker);
    for (size_t at = 0; at < walker->processes.count; at++) free(walker->processes.items[at].tracks.items);
    free(walker->processes.items);
    free(walker->tracks.items);
    rr_packer_free(&walker->packer);
    rr_buffer_free(&walker->body);
    for (size_t at = 0; at < RR_COLUMNS; at++) rr_buffer_free(&walker->columns[at]);
    free(walker);
}
