#include "timeline/tile.h"

enum { EDGE_RANK = 127 };

static uint8_t scan_rank(const rr_bar *bar) {
    return bar->flags & RR_BAR_EDGE ? EDGE_RANK : bar->rank;
}

rr_tile *rr_tile_pack(rr_tile_draft *draft, int64_t begin, int64_t end, int grain, size_t most) {
    size_t of_rank[EDGE_RANK + 1] = {0}, kept = 0;
    for (size_t i = 0; i < draft->bars.count; i++) of_rank[scan_rank(&draft->bars.items[i])]++;
    for (int rank = grain; rank < EDGE_RANK; rank++) kept += of_rank[rank];
    while (kept > most) kept -= of_rank[grain++];
    kept += of_rank[EDGE_RANK];

    *RR_PUSH(draft->row_starts) = (uint32_t)draft->bars.count;
    size_t parts = draft->parts.count, rows = draft->row_starts.count;
    /* Scans read the ranks eight at a time. */
    size_t bytes = sizeof(rr_tile) + parts * sizeof(rr_part) + kept * (sizeof(rr_bar) + 1) + rows * 4 + 8;
    rr_tile *tile = rr_alloc(bytes);
    *tile = (rr_tile){.begin = begin, .end = end, .grain = grain, .bytes = bytes, .part_count = parts};
    tile->parts = (rr_part *)(tile + 1);
    tile->bars = (rr_bar *)(tile->parts + parts);
    tile->row_starts = (uint32_t *)(tile->bars + kept);
    tile->ranks = (uint8_t *)(tile->row_starts + rows);
    for (size_t i = 0; i < parts; i++) tile->parts[i] = draft->parts.items[i];
    for (uint32_t row = 0, from = 0, to = 0; row < rows; row++) {
        for (; from < draft->row_starts.items[row]; from++) {
            uint8_t rank = scan_rank(&draft->bars.items[from]);
            if (rank < grain) continue;
            tile->ranks[to] = rank;
            tile->bars[to++] = draft->bars.items[from];
        }
        tile->row_starts[row] = to;
    }
    draft->parts.count = draft->row_starts.count = draft->bars.count = 0;
    return tile;
}

void rr_tile_draft_free(rr_tile_draft *draft) {
    free(draft->parts.items);
    free(draft->row_starts.items);
    free(draft->bars.items);
}

/* The coarsest grain at which a value shares no cell with another, which may be NULL. */
static uint8_t rank_apart(const rr_bar *value, const rr_bar *other) {
    return other ? (uint8_t)rr_grain_between(value->start, other->start) : EDGE_RANK;
}

/* A value is its cell's highest until the cell takes in the nearest higher one on either side. `sign` is -1
 * for the lowest. */
static void rank_extremes(rr_bar *values, size_t count, float sign) {
    RR_ARRAY(rr_bar *) unbeaten = {0};
    for (size_t i = 0; i <= count; i++) {
        rr_bar *next = i < count ? &values[i] : NULL;
        while (unbeaten.count &&
               (!next || sign * next->value > sign * unbeaten.items[unbeaten.count - 1]->value)) {
            rr_bar *beaten = unbeaten.items[--unbeaten.count];
            uint8_t left = rank_apart(beaten, unbeaten.count ? unbeaten.items[unbeaten.count - 1] : NULL);
            beaten->rank = RR_MAX(beaten->rank, RR_MIN(left, rank_apart(beaten, next)));
        }
        if (next) *RR_PUSH(unbeaten) = next;
    }
    free((void *)unbeaten.items);
}

void rr_rank_values(rr_bar *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i].rank = rank_apart(&values[i], i > 0 && i + 1 < count ? &values[i + 1] : NULL);
    rank_extremes(values, count, 1);
    rank_extremes(values, count, -1);
}

static void merge_track(rr_tile_draft *draft, const rr_piece *pieces, size_t count, const rr_query *all) {
    rr_part part = *pieces[count - 1].part;
    part.first_time = pieces[0].part->first_time;
    part.first_row = (uint32_t)draft->row_starts.count;
    for (size_t i = 0; i < count; i++) part.rows = RR_MAX(part.rows, pieces[i].part->rows);
    size_t first = draft->bars.count;
    for (uint32_t row = 0; row < part.rows; row++) {
        *RR_PUSH(draft->row_starts) = (uint32_t)draft->bars.count;
        rr_row_read(pieces, count, row, all, &draft->bars);
    }
    if (rr_is_counter(part.track)) rr_rank_values(draft->bars.items + first, draft->bars.count - first);
    *RR_PUSH(draft->parts) = part;
}

rr_tile *rr_tile_merge(rr_tile_draft *scratch, const rr_tile *const *tiles, size_t count, size_t most) {
    rr_query all = {.from = INT64_MIN, .to = INT64_MAX, .end = tiles[count - 1]->end};
    size_t *next = rr_alloc(count * sizeof *next);
    rr_piece *pieces = rr_alloc(count * sizeof *pieces);
    for (size_t i = 0; i < count; i++) all.grain = RR_MAX(all.grain, tiles[i]->grain);
    for (;;) {
        size_t found = 0;
        for (size_t i = 0; i < count; i++) {
            if (next[i] == tiles[i]->part_count) continue;
            const rr_part *part = &tiles[i]->parts[next[i]];
            if (found && part->track < pieces[0].part->track) found = 0;
            if (!found || part->track == pieces[0].part->track) pieces[found++] = (rr_piece){tiles[i], part};
        }
        if (!found) break;
        for (size_t i = 0, piece = 0; piece < found; i++) {
            if (tiles[i] != pieces[piece].tile) continue;
            next[i]++;
            piece++;
        }
        merge_track(scratch, pieces, found, &all);
    }
    free(next);
    free(pieces);
    return rr_tile_pack(scratch, tiles[0]->begin, all.end, all.grain, most);
}

void rr_tiles_pieces(const rr_tiles *tiles, uint32_t track, rr_pieces *pieces) {
    pieces->count = 0;
    for (size_t i = 0; i < tiles->count; i++) {
        const rr_tile *tile = tiles->items[i];
        size_t low = 0, high = tile->part_count;
        while (low < high) {
            size_t middle = (low + high) / 2;
            if (tile->parts[middle].track < track)
                low = middle + 1;
            else
                high = middle;
        }
        if (low < tile->part_count && tile->parts[low].track == track)
            *RR_PUSH(*pieces) = (rr_piece){tile, &tile->parts[low]};
    }
}

/* The reading of one row. */
typedef struct {
    const rr_query *query;
    rr_bars *out;
    int first_rank; /* for the RR_BAR_FIRST bars of the present piece, or -1 if nothing came before */
    int grain;
} reading;

static rr_bar settled(const reading *r, rr_bar bar) {
    if (bar.flags & RR_BAR_FIRST && r->first_rank >= 0) {
        bar.flags &= (uint8_t)~RR_BAR_FIRST;
        bar.rank = (uint8_t)RR_MAX(bar.rank, r->first_rank);
    }
    return bar;
}

static void offer(const reading *r, rr_bar bar) {
    bar.rank = (uint8_t)RR_MAX(bar.rank, rr_grain_between(bar.start, bar.end));
    bar.grain = (uint8_t)r->grain;
    if (bar.end >= r->query->from && bar.start <= r->query->to && scan_rank(&bar) >= r->query->grain)
        *RR_PUSH(*r->out) = bar;
}

static void scan(const reading *r, const rr_tile *tile, uint32_t low, uint32_t end) {
    const rr_query *query = r->query;
    if (low == end || tile->end < query->from) return;
    for (uint32_t high = tile->begin >= query->from ? low : end; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (tile->bars[middle].end < query->from)
            low = middle + 1;
        else
            high = middle;
    }
    /* Adding this to eight ranks sets the top bit of those that reach the grain. */
    const uint64_t each = 0x0101010101010101, lift = (uint64_t)(128 - query->grain) * each;
    for (; low < end; low += 8) {
        uint64_t ranks;
        memcpy(&ranks, tile->ranks + low, sizeof ranks);
        for (uint64_t kept = (ranks + lift) & each << 7; kept; kept &= kept - 1) {
            uint32_t i = low + (uint32_t)__builtin_ctzll(kept) / 8;
            if (i >= end || tile->bars[i].start > query->to) return;
            if (RR_UNLIKELY(tile->ranks[i] == EDGE_RANK)) {
                offer(r, settled(r, tile->bars[i]));
                continue;
            }
            rr_bar *bar = RR_PUSH(*r->out);
            *bar = tile->bars[i];
            bar->grain = (uint8_t)r->grain;
        }
    }
}

/* Takes the rest of an open bar from the head of the next piece's row, if it is there. */
static bool join(rr_bar *open, const rr_bar *head, uint32_t row) {
    /* A chunk says that a fiber is switched out, but not since when. */
    if (!(head->flags & RR_SPAN_CARRIED) || (row != RR_ROW_PAUSES && head->start != open->start))
        return false;
    open->end = head->end;
    open->flags =
        (uint8_t)((open->flags & ~RR_BAR_GOES_ON) | (head->flags & ~(RR_SPAN_CARRIED | RR_BAR_FIRST)));
    open->rank = RR_MAX(open->rank, head->rank);
    return true;
}

void rr_row_read(const rr_piece *pieces, size_t count, uint32_t row, const rr_query *query, rr_bars *bars) {
    reading r = {.query = query, .out = bars, .grain = query->grain};
    rr_bar open = {0};
    const rr_bar *latest = NULL;
    size_t first = 0;
    /* Every piece repeats the calls that are open at its start, so of those before the query the last is
     * enough. */
    while (row >= RR_ROW_CALLS && first + 1 < count && pieces[first + 1].tile->end < query->from) first++;
    for (size_t i = first; i < count; i++) {
        const rr_tile *tile = pieces[i].tile;
        const rr_part *part = pieces[i].part;
        /* A sample stands for the time before it, which may reach back before its tile. */
        if (RR_MIN(tile->begin, part->first_time) > query->to && !(open.flags & RR_BAR_GOES_ON)) return;
        const uint32_t *starts = &tile->row_starts[part->first_row];
        uint32_t low = row < part->rows ? starts[row] : 0, end = row < part->rows ? starts[row + 1] : 0;
        r.grain = RR_MAX(query->grain, tile->grain);
        if (!rr_row_holds_events(row)) {
            r.first_rank = i > 0 ? rr_grain_of(part->first_time - pieces[i - 1].part->last_time) : -1;
        } else if (low < end) {
            r.first_rank = latest ? rr_grain_between(latest->start, tile->bars[low].start) : -1;
            latest = &tile->bars[end - 1];
        }
        if (open.flags & RR_BAR_GOES_ON) {
            if (low < end && join(&open, &tile->bars[low], row))
                low++;
            else /* it ended in a damaged chunk */
                open.flags = (uint8_t)((open.flags & ~RR_BAR_GOES_ON) | RR_SPAN_CUT);
            if (!(open.flags & RR_BAR_GOES_ON)) offer(&r, open);
        }
        if (low < end && tile->bars[end - 1].flags & RR_BAR_GOES_ON) open = settled(&r, tile->bars[--end]);
        scan(&r, tile, low, end);
    }
    if (!(open.flags & RR_BAR_GOES_ON)) return;
    open.end = RR_MAX(open.end, query->end);
    offer(&r, open);
}

/* NULL if the piece has none. */
static const rr_bar *value_before(const rr_piece *piece, int64_t time) {
    const uint32_t *starts = &piece->tile->row_starts[piece->part->first_row];
    uint32_t low = starts[RR_ROW_VALUES];
    for (uint32_t high = starts[RR_ROW_VALUES + 1]; low < high;) {
        uint32_t middle = (low + high) / 2;
        piece->tile->bars[middle].start < time ? (low = middle + 1) : (high = middle);
    }
    return low > starts[RR_ROW_VALUES] ? &piece->tile->bars[low - 1] : NULL;
}

void rr_values_read(const rr_pieces *pieces, const rr_query *query, rr_bars *values) {
    const rr_bar *held = NULL;
    for (size_t i = pieces->count; !held && i-- > 0;) held = value_before(&pieces->items[i], query->from);
    if (held) *RR_PUSH(*values) = *held;
    rr_row_read(pieces->items, pieces->count, RR_ROW_VALUES, query, values);
}

uint32_t rr_rows_in_view(const rr_pieces *pieces, const rr_query *query, uint32_t least, rr_bars *scratch) {
    uint32_t rows = least;
    for (size_t i = 0; i < pieces->count; i++) rows = RR_MAX(rows, pieces->items[i].part->rows);
    for (scratch->count = 0; rows > least; rows--) {
        rr_row_read(pieces->items, pieces->count, rows - 1, query, scratch);
        if (scratch->count) break;
    }
    return rows;
}
