#include "trace/write/summary.h"

#include "base/map.h"
#include "wire/details.h"
#include "wire/kind.h"

enum {
    SMALLEST_CHUNK = 16 << 10, /* bytes of ops */
    CELLS = 12,                /* up to twice as many, as a cell is a power of two */
    TARGET_OPS = 1024,
    MOST_COARSENING = 3,
    WITH_DETAILS = 1 << 30, /* among an event's flags, until it is encoded */
};

/* An op that is, or may yet be, in the summary. */
typedef struct {
    int64_t time;
    const uint8_t *order; /* where it ended in the chunk's ops */
    uint32_t op, flags;   /* RR_OP_ENTER plus a name, whatever the flags */
    uint32_t track, name; /* the name of an instant */
    rr_bytes details;     /* only if WITH_DETAILS */
} summary_event;

typedef struct {
    uint32_t id;
    RR_ARRAY(summary_event) open;
    size_t kept; /* how many of the open spans are in the summary */
    summary_event pause;
    bool paused, pause_kept;
    bool armed; /* it has been quiet, and has not reached a stack since */
    bool climbing;
    int64_t last, next_line, next_of[RR_STRIPS];
} summary_track;

struct rr_summarizer {
    const uint8_t *kinds;
    unsigned coarsening; /* follows how large the last summaries were */
    int64_t cell;
    rr_map slots;
    RR_ARRAY(summary_track) tracks;
    RR_ARRAY(summary_event) kept;
    size_t carried;
    size_t for_samples; /* about how many of the kept ops no coarser grid would save */
    rr_cursor extras;
    rr_buffer out[RR_COLUMNS];
};

static void keep(rr_summarizer *s, const summary_track *t, summary_event e) {
    e.track = t->id;
    *RR_PUSH(s->kept) = e;
}

static void keep_stack(rr_summarizer *s, summary_track *t) {
    for (; t->kept < t->open.count; t->kept++) keep(s, t, t->open.items[t->kept]);
    if (t->paused && !t->pause_kept) keep(s, t, t->pause);
    t->pause_kept = t->paused;
}

static int64_t line_after(const rr_summarizer *s, int64_t time) {
    return (time | (s->cell - 1)) + 1;
}

/* Whether the event is the first in this cell of a strip of the window. */
static bool first_in_cell(const rr_summarizer *s, summary_track *t, uint32_t name, int64_t time) {
    rr_kind_strip strip = rr_kinds[s->kinds[name]].strip;
    if (strip == RR_STRIP_NONE || time < t->next_of[strip]) return false;
    t->next_of[strip] = line_after(s, time);
    return true;
}

/* The stack that a span began in says which of a sample's frames lie inside it. */
static bool has_stack(rr_bytes details) {
    return rr_details_find(details, "stack", RR_DETAIL_STACK, &(rr_detail){0});
}

/* Every track's open spans go at the summary's start, where their ages count from the chunk's beginning. */
static void carry(rr_summarizer *s, summary_track *t, int64_t since_begin) {
    rr_buffer *out = &s->out[RR_COLUMN_EXTRAS];
    t->paused = t->pause_kept = rr_cursor_varint(&s->extras);
    t->kept = t->open.count = rr_cursor_varint(&s->extras);
    RR_RESERVE(t->open, t->open.count + 1);
    rr_buffer_byte(&s->out[RR_COLUMN_OPS], RR_OP_TRACK_FIRST);
    rr_buffer_varint(out, t->id);
    rr_buffer_varint(out, t->paused);
    rr_buffer_varint(out, t->open.count);
    for (size_t depth = 0; depth < t->open.count; depth++) {
        uint64_t name = rr_cursor_varint(&s->extras);
        t->open.items[depth].op = (uint32_t)(RR_OP_ENTER + name);
        rr_buffer_varint(out, name);
        rr_buffer_varint(out, rr_cursor_varint(&s->extras));
        rr_buffer_varint(out, rr_cursor_varint(&s->extras) - (uint64_t)since_begin);
        rr_bytes details = rr_cursor_sized(&s->extras);
        rr_buffer_sized(out, has_stack(details) ? details : (rr_bytes){0});
    }
    s->carried += t->open.count + 1;
}

static summary_track *switch_track(rr_summarizer *s, bool first, int64_t time, int64_t begin) {
    uint32_t id = (uint32_t)rr_cursor_varint(&s->extras);
    if (!first) return &s->tracks.items[rr_map_get(&s->slots, id) - 1];
    summary_track *t = RR_PUSH(s->tracks);
    *t = (summary_track){
        .id = id, .open = t->open, .armed = true, .last = time, .next_line = line_after(s, begin)};
    rr_map_set(&s->slots, id, s->tracks.count);
    carry(s, t, time - begin);
    return t;
}

static void take_instant(rr_summarizer *s, summary_track *t, summary_event e) {
    size_t before = s->kept.count;
    bool sample = s->kinds[e.name] == RR_KIND_SAMPLE;
    if (sample) keep_stack(s, t);
    if (sample || rr_kinds[s->kinds[e.name]].shape == RR_SHAPE_VALUE) {
        s->for_samples += 2 * (s->kept.count - before) + 1;
        e.flags |= WITH_DETAILS;
    }
    if (e.flags & WITH_DETAILS || first_in_cell(s, t, e.name, e.time)) keep(s, t, e);
}

static void take_pause(rr_summarizer *s, summary_track *t, summary_event e) {
    if (t->pause_kept) keep(s, t, e);
    t->paused = e.op == RR_OP_PAUSE;
    t->pause_kept = false;
    t->pause = e;
}

static void take_span(rr_summarizer *s, summary_track *t, summary_event e) {
    bool entering = e.op >= RR_OP_ENTER;
    if (entering) {
        t->open.items[t->open.count++] = e;
        RR_RESERVE(t->open, t->open.count + 1);
    }
    uint32_t name = t->open.items[t->open.count - 1].op - RR_OP_ENTER;
    bool reached = !entering && t->armed && t->climbing;
    if (reached || first_in_cell(s, t, name, e.time)) keep_stack(s, t);
    t->armed = (t->armed && !reached) || e.time - t->last >= s->cell;
    t->climbing = entering;
    t->last = e.time;
    if (entering) return;
    if (t->kept == t->open.count--) {
        t->kept--;
        keep(s, t, e);
    }
}

/* Takes any op but the two TRACK ops. */
static RR_NOINLINE void take(rr_summarizer *s, summary_track *t, summary_event e) {
    if (e.time >= t->next_line) {
        keep_stack(s, t);
        t->next_line = line_after(s, e.time);
    }
    if (e.op == RR_OP_ENTER_WITH || e.op == RR_OP_INSTANT) e.name = (uint32_t)rr_cursor_varint(&s->extras);
    if (e.op >= RR_OP_LEAVE_WITH && e.op <= RR_OP_INSTANT) {
        e.flags = (uint32_t)rr_cursor_varint(&s->extras);
        e.details = rr_cursor_sized(&s->extras);
    }
    if (e.op == RR_OP_ENTER_WITH && has_stack(e.details)) e.flags |= WITH_DETAILS;
    if (e.op == RR_OP_ENTER_WITH) e.op = RR_OP_ENTER + e.name;
    if (e.op == RR_OP_INSTANT)
        take_instant(s, t, e);
    else if (e.op == RR_OP_PAUSE || e.op == RR_OP_RESUME)
        take_pause(s, t, e);
    else
        take_span(s, t, e);
}

/* The columns are this process's own work, so they need no checks. Whether a number takes one byte or two is
 * past predicting, so there is no branch for that. */
RR_INLINE uint64_t next_varint(const uint8_t **at) {
    uint64_t first = **at, more = first >> 7, last = (*at)[more];
    uint64_t value = first + (((last << 7) - 0x80) & (0 - more));
    *at += 1 + more;
    for (unsigned shift = 14; RR_UNLIKELY(last >= 0x80); shift += 7) {
        last = *(*at)++;
        value += (last - 1) << shift;
    }
    return value;
}

typedef struct {
    const uint8_t *ops, *ops_end, *times;
    int64_t time;
} summary_position;

/* Nearly every op is a plain entry or exit that changes nothing but the top of the stack. This runs through
 * those without a branch on which it is, as the collector's speed depends on it. */
static RR_NOINLINE void skim(summary_track *t, summary_position *from) {
    summary_position at = *from;
    summary_event *top = t->open.items + t->open.count, *floor = t->open.items + t->kept;
    const size_t room = (t->open.capacity - 1 - t->kept) * sizeof(summary_event);
    const int64_t line = t->next_line;
    while (at.ops != at.ops_end) {
        const uint8_t *ops = at.ops, *times = at.times;
        uint64_t op = next_varint(&ops);
        if (RR_UNLIKELY(op - 1 < RR_OP_ENTER - 1)) break;
        int64_t time = at.time + (int64_t)next_varint(&times);
        size_t step = op == RR_OP_LEAVE ? 0 - sizeof(summary_event) : sizeof(summary_event);
        if (RR_UNLIKELY(time >= line || (size_t)((char *)top - (char *)floor) + step > room)) break;
        top->time = time;
        top->order = ops;
        memcpy(&top->op, &op, sizeof op); /* and no flags */
        top = (summary_event *)((char *)top + (ptrdiff_t)step);
        at = (summary_position){ops, at.ops_end, times, time};
    }
    t->open.count = (size_t)(top - t->open.items);
    if (at.ops != from->ops) t->last = at.time;
    *from = at;
}

static void choose(rr_summarizer *s, const rr_chunk_meta *meta, const rr_bytes columns[RR_COLUMNS]) {
    rr_bytes ops = columns[RR_COLUMN_OPS];
    summary_position at = {ops.data, ops.data + ops.size, columns[RR_COLUMN_TIMES].data, meta->begin};
    s->extras = rr_cursor_over(columns[RR_COLUMN_EXTRAS]);
    for (summary_track *t = NULL; at.ops != at.ops_end;) {
        uint32_t op = (uint32_t)next_varint(&at.ops);
        if (op == RR_OP_TRACK || op == RR_OP_TRACK_FIRST || !t) {
            t = switch_track(s, op == RR_OP_TRACK_FIRST, at.time, meta->begin);
            continue;
        }
        at.time += (int64_t)next_varint(&at.times);
        take(s, t, (summary_event){.time = at.time, .order = at.ops, .op = op});
        if (!t->armed) skim(t, &at);
    }
    for (size_t i = 0; i < s->tracks.count; i++) {
        keep_stack(s, &s->tracks.items[i]);
        rr_map_set(&s->slots, s->tracks.items[i].id, 0);
    }
}

static int in_order(const void *a, const void *b) {
    const uint8_t *left = ((const summary_event *)a)->order, *right = ((const summary_event *)b)->order;
    return (left > right) - (left < right);
}

static void encode(rr_summarizer *s, int64_t time) {
    rr_buffer *ops = &s->out[RR_COLUMN_OPS], *extras = &s->out[RR_COLUMN_EXTRAS];
    if (s->kept.count) qsort(s->kept.items, s->kept.count, sizeof(summary_event), in_order);
    for (size_t i = 0; i < s->kept.count; i++) {
        summary_event e = s->kept.items[i];
        if (i == 0 || e.track != s->kept.items[i - 1].track) {
            rr_buffer_byte(ops, RR_OP_TRACK);
            rr_buffer_varint(extras, e.track);
        }
        if (e.op >= RR_OP_ENTER && e.flags) {
            e.name = e.op - RR_OP_ENTER;
            e.op = RR_OP_ENTER_WITH;
        }
        if (e.op == RR_OP_LEAVE_WITH && !e.flags) e.op = RR_OP_LEAVE;
        rr_buffer_varint(ops, e.op);
        rr_buffer_varint(&s->out[RR_COLUMN_TIMES], (uint64_t)(e.time - time));
        time = e.time;
        if (e.op == RR_OP_ENTER_WITH || e.op == RR_OP_INSTANT) rr_buffer_varint(extras, e.name);
        if (e.op < RR_OP_LEAVE_WITH || e.op > RR_OP_INSTANT) continue;
        rr_buffer_varint(extras, e.flags & ~(uint32_t)WITH_DETAILS);
        rr_buffer_sized(extras, e.flags & WITH_DETAILS ? e.details : (rr_bytes){0});
    }
}

uint32_t rr_summarize(rr_summarizer *summarizer, const uint8_t *kinds, const rr_chunk_meta *meta,
                      const rr_bytes columns[RR_COLUMNS], rr_bytes summary[RR_COLUMNS]) {
    summarizer->kinds = kinds;
    rr_summarizer *s = summarizer;
    size_t size = columns[RR_COLUMN_OPS].size;
    if (size < SMALLEST_CHUNK) return 0;
    uint64_t cell = (uint64_t)(meta->end - meta->begin) / CELLS;
    uint32_t grain = (uint32_t)(63 - __builtin_clzll(cell | 2)) + s->coarsening;
    s->cell = (int64_t)1 << grain;
    s->tracks.count = s->kept.count = s->carried = s->for_samples = 0;
    for (size_t i = 0; i < RR_COLUMNS; i++) s->out[i].size = 0;
    choose(s, meta, columns);

    if (s->kept.count > TARGET_OPS + s->for_samples && s->coarsening < MOST_COARSENING) s->coarsening++;
    if (s->kept.count < TARGET_OPS / 3 + s->for_samples && s->coarsening > 0) s->coarsening--;
    if (s->kept.count + s->carried > size / 8) return 0;
    encode(s, meta->begin);
    for (size_t i = 0; i < RR_COLUMNS; i++) summary[i] = rr_buffer_bytes(&s->out[i]);
    return grain;
}

rr_summarizer *rr_summarizer_new(void) {
    return rr_alloc(sizeof(rr_summarizer));
}

void rr_summarizer_free(rr_summarizer *summarizer) {
    for (size_t i = 0; i < summarizer->tracks.capacity; i++) free(summarizer->tracks.items[i].open.items);
    for (size_t i = 0; i < RR_COLUMNS; i++) rr_buffer_free(&summarizer->out[i]);
    rr_map_free(&summarizer->slots);
    free(summarizer->tracks.items);
    free(summarizer->kept.items);
    free(summarizer);
}
