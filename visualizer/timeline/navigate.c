#include "timeline/navigate.h"

#include "timeline/cover.h"

typedef struct {
    rr_timeline *timeline;
    rr_query query;
    rr_tiles tiles;
    rr_pieces pieces;
    rr_bars bars;
} probe;

/* Looks at a period of time in about `cells` steps. */
static void look_at(probe *p, uint32_t process, int64_t from, int64_t to, int64_t cells) {
    p->query =
        (rr_query){from, to, rr_grain_of((to - from) / cells), rr_timeline_process_end(p->timeline, process)};
    rr_timeline_cover(p->timeline, process, &p->query, true, &p->tiles);
}

static size_t read_row(probe *p, uint32_t track, uint32_t row) {
    rr_tiles_pieces(&p->tiles, track, &p->pieces);
    p->bars.count = 0;
    rr_row_read(p->pieces.items, p->pieces.count, row, &p->query, &p->bars);
    return p->bars.count;
}

static void release(probe *p) {
    free(p->tiles.items);
    free(p->pieces.items);
    free(p->bars.items);
}

static bool holds(const rr_bar *outer, const rr_bar *inner) {
    return outer->start <= inner->start && (inner->end <= outer->end || outer->flags & RR_BAR_GOES_ON);
}

static bool take_holder(probe *p, rr_place *place, uint32_t track, uint32_t row) {
    for (size_t i = read_row(p, track, row); i-- > 0;) {
        if (!holds(&p->bars.items[i], &place->bar)) continue;
        *place = (rr_place){p->bars.items[i], place->process, track, row};
        return true;
    }
    return false;
}

static bool to_parent(probe *p, rr_place *place) {
    if (place->row <= RR_ROW_CALLS) return false;
    look_at(p, place->process, place->bar.start, place->bar.start, 1);
    if (take_holder(p, place, place->track, place->row - 1)) return true;
    /* The outermost sampled frame hangs from an exact span. */
    return rr_is_sampled(place->track) && place->row > RR_ROW_CALLS + (uint32_t)place->bar.outer_frames &&
           take_holder(p, place, rr_track_under(place->track), place->row - place->bar.outer_frames - 1);
}

/* The longest callee among those that the probe sees, or NULL. */
static const rr_bar *longest_seen(probe *p, const rr_place *place) {
    const rr_bar *best = NULL;
    read_row(p, place->track, place->row + 1);
    for (size_t i = 0; i < p->bars.count; i++) {
        const rr_bar *bar = &p->bars.items[i];
        if (holds(&place->bar, bar) && (!best || bar->end - bar->start > best->end - best->start)) best = bar;
    }
    return best;
}

static size_t chunks_under(const rr_trace *trace, const rr_place *place) {
    size_t count = 0;
    for (size_t i = 0; i < trace->chunks.count; i++) {
        const rr_chunk_meta *meta = &trace->chunks.items[i].meta;
        count +=
            meta->process == place->process && meta->end >= place->bar.start && meta->begin <= place->bar.end;
    }
    return count;
}

/* A look misses only what is shorter than its cells, so the second has cells as short as the first's best. In
 * a span of too many chunks to read while the user waits, it settles for MOST_CELLS. */
static bool to_longest_child(probe *p, rr_place *place) {
    enum { FIRST_CELLS = 64, MOST_CELLS = 4096, MOST_CHUNKS = 32 };
    if (place->row < RR_ROW_CALLS) return false;
    const rr_bar *span = &place->bar;
    look_at(p, place->process, span->start, span->end, FIRST_CELLS);
    const rr_bar *best = longest_seen(p, place);
    int64_t cells = (span->end - span->start) / RR_MAX(best ? best->end - best->start : 0, 1) + 1;
    if (cells > MOST_CELLS && chunks_under(p->timeline->trace, place) > MOST_CHUNKS) cells = MOST_CELLS;
    if (cells > FIRST_CELLS) {
        look_at(p, place->process, span->start, span->end, cells);
        best = longest_seen(p, place);
    }
    /* Callees that are all tiny may be missing from a coarse look, but not from one at the span's start. */
    if (!best) {
        look_at(p, place->process, span->start, span->start, 1);
        p->query.to = span->end;
        best = longest_seen(p, place);
    }
    if (!best) return false;
    place->bar = *best;
    place->row++;
    return true;
}

static int64_t length_of(const rr_place *place) {
    return place->bar.end - place->bar.start;
}

/* Of an exact span's callees and the frames that were sampled in it, the longest. */
static bool to_longest_inside(probe *p, rr_place *place) {
    rr_place frame = *place;
    frame.track += RR_SAMPLES_OF;
    bool sampled =
        place->track < RR_SAMPLES_OF && p->timeline->trace->stacks.count && to_longest_child(p, &frame);
    bool exact = to_longest_child(p, place);
    if (sampled && (!exact || length_of(&frame) > length_of(place))) *place = frame;
    return exact || sampled;
}

/* The hunt for a span's neighbour. `place` holds the nearest bar so far. */
typedef struct {
    probe *probe;
    rr_place *place;
    rr_bar self, parent;
    bool next, found;
} hunt;

static bool take_nearest(hunt *h) {
    bool better = false;
    for (size_t i = read_row(h->probe, h->place->track, h->place->row); i-- > 0;) {
        const rr_bar *bar = &h->probe->bars.items[i];
        bool beside = h->next ? bar->start > h->self.start : bar->start < h->self.start;
        bool nearer =
            !h->found || (h->next ? bar->start < h->place->bar.start : bar->start > h->place->bar.start);
        if (!beside || !nearer || !holds(&h->parent, bar)) continue;
        h->place->bar = *bar;
        better = h->found = true;
    }
    return better;
}

/* Looks through a period from the end that is nearer the span, and says whether it found a nearer bar. A
 * coarse look misses only bars that are within a cell of another, so finer looks at the near end and around
 * each find leave nothing out, and no more than a few chunks are read. */
static bool hunt_in(hunt *h, int64_t from, int64_t to) {
    int64_t reach = (int64_t)2 << rr_grain_of((to - from) / 16);
    bool exact = reach == 2;
    if (!exact && hunt_in(h, h->next ? from : to - reach, h->next ? from + reach : to)) return true;
    look_at(h->probe, h->place->process, from, to, 16);
    if (!take_nearest(h)) return false;
    for (bool nearer = !exact; nearer;) {
        const rr_bar *bar = &h->place->bar;
        nearer =
            h->next ? hunt_in(h, bar->start - reach, bar->start) : hunt_in(h, bar->end, bar->end + reach);
    }
    return true;
}

static bool to_sibling(probe *p, rr_place *place, bool next) {
    rr_place parent = *place;
    if (!to_parent(p, &parent)) parent.bar = (rr_bar){.start = p->timeline->begin, .end = p->timeline->end};
    hunt h = {.probe = p, .place = place, .self = place->bar, .parent = parent.bar, .next = next};
    return next ? hunt_in(&h, h.self.end, h.parent.end) : hunt_in(&h, h.parent.start, h.self.start);
}

bool rr_navigate(rr_timeline *timeline, rr_place *place, rr_move move) {
    probe p = {.timeline = timeline};
    bool moved = move == RR_TO_PARENT          ? to_parent(&p, place)
                 : move == RR_TO_LONGEST_CHILD ? to_longest_inside(&p, place)
                                               : to_sibling(&p, place, move == RR_TO_NEXT);
    release(&p);
    return moved;
}

bool rr_locate(rr_timeline *timeline, uint32_t track, int64_t start, uint32_t name, rr_place *place) {
    probe p = {.timeline = timeline};
    uint32_t process = rr_trace_thread_of(timeline->trace, rr_track_under(track))->process;
    const rr_kind_info *kind = &rr_kinds[timeline->trace->names.items[name].kind];
    if (kind->shape != RR_SHAPE_SPAN && rr_row_crosses_lanes(kind->strip)) track = RR_WHOLE_PROCESS;
    look_at(&p, process, start, start, 1);
    /* Sampled frames can lie below rows that have none. */
    uint32_t deepest = rr_is_sampled(track) ? *RR_AT(timeline->rows, rr_track_under(track)) : RR_ROW_CALLS;
    bool found = false;
    for (uint32_t row = RR_ROW_MARKS; read_row(&p, track, row) > 0 || row < deepest; row++) {
        for (const rr_bar *bar = p.bars.items; bar < p.bars.items + p.bars.count; bar++) {
            if (bar->name != name || (found && (bar->start != start || place->bar.start == start))) continue;
            *place = (rr_place){*bar, process, track, row};
            found = true;
        }
    }
    release(&p);
    return found;
}

static void find_method(probe *p, rr_holder *holder, int64_t time) {
    const rr_trace *trace = p->timeline->trace;
    look_at(p, trace->threads.items[holder->thread].process, time, time, 1);
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        if (trace->tracks.items[track].thread != holder->thread || read_row(p, track, RR_ROW_PAUSES) > 0)
            continue;
        for (uint32_t row = RR_ROW_CALLS; read_row(p, track, row) > 0; row++) {
            rr_kind kind = trace->names.items[p->bars.items[0].name].kind;
            if (kind != RR_KIND_CALL && (holder->has_method || !rr_kind_is_call(kind))) continue;
            holder->has_method = true;
            holder->method = p->bars.items[0].name;
        }
    }
}

size_t rr_find_holders(rr_timeline *timeline, const rr_place *wait, rr_holder holders[RR_MOST_HOLDERS]) {
    const rr_trace *trace = timeline->trace;
    probe p = {.timeline = timeline};
    int64_t middles[RR_MOST_HOLDERS];
    size_t count = 0;
    look_at(&p, wait->process, wait->bar.start, wait->bar.end, 128);
    for (uint32_t track = 0; track < trace->tracks.count; track++) {
        if (!trace->tracks.items[track].states || track == wait->track) continue;
        rr_holder holder = {.thread = trace->tracks.items[track].thread};
        int64_t longest = 0, middle = 0;
        for (size_t i = read_row(&p, track, RR_ROW_CALLS); i-- > 0;) {
            const rr_bar *bar = &p.bars.items[i];
            if (strcmp(trace->names.items[bar->name].text, "running") != 0) continue;
            int64_t from = RR_MAX(bar->start, wait->bar.start), ns = RR_MIN(bar->end, wait->bar.end) - from;
            holder.ns += ns;
            if (ns > longest) middle = from + ns / 2;
            longest = RR_MAX(longest, ns);
        }
        if (holder.ns == 0 || (count == RR_MOST_HOLDERS && holder.ns <= holders[count - 1].ns)) continue;
        size_t at = count < RR_MOST_HOLDERS ? count++ : count - 1;
        for (; at > 0 && holders[at - 1].ns < holder.ns; at--) {
            holders[at] = holders[at - 1];
            middles[at] = middles[at - 1];
        }
        holders[at] = holder;
        middles[at] = middle;
    }
    for (size_t i = 0; i < count; i++) find_method(&p, &holders[i], middles[i]);
    release(&p);
    return count;
}
