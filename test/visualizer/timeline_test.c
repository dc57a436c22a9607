/* Tiles against the spans that a trace was made from, at random zooms. */
/* sources: visualizer/timeline/[a-z]*.c test/visualizer/support/made_up.c */
#include "base/map.h"
#include "support/check.h"
#include "support/made_up.h"
#include "timeline/cover.h"
#include "timeline/evict.h"
#include "timeline/fold.h"
#include "timeline/navigate.h"

static const made_up_plan FULL_CHUNKS = {
    .processes = 1, .threads = 3, .fibers = 2, .events = 700000, .depth = 14};
static const made_up_plan SMALL_CHUNKS = {
    .processes = 2, .threads = 3, .fibers = 3, .events = 200000, .depth = 9, .flush_every = 900};

typedef struct {
    made_up made;
    rr_trace *trace;
    rr_timeline *timeline;
    rr_tiles tiles;
    rr_pieces pieces;
    rr_bars bars;
} fixture;

static fixture set_up(made_up_plan plan) {
    fixture f = {.made = made_up_trace(plan)};
    f.trace = made_up_open(&f.made);
    f.timeline = rr_timeline_new(f.trace, wake_nobody);
    return f;
}

static void tear_down(fixture *f) {
    rr_timeline_free(f->timeline);
    rr_trace_close(f->trace);
    made_up_free(&f->made);
    free(f->tiles.items);
    free(f->pieces.items);
    free(f->bars.items);
}

static void read_row(fixture *f, uint32_t track, uint32_t row, const rr_query *query) {
    rr_tiles_pieces(&f->tiles, track, &f->pieces);
    f->bars.count = 0;
    rr_row_read(f->pieces.items, f->pieces.count, row, query, &f->bars);
}

static uint64_t key_of(uint32_t track, uint32_t depth, int64_t start) {
    return (uint64_t)start << 16 | track << 8 | depth;
}

/* Every bar is a true span, and every true span that crosses a line of the grid is a bar. Returns the bars.
 */
static size_t check_view(fixture *f, rr_query query) {
    rr_map shown = {0};
    rr_timeline_update(f->timeline, INT64_MAX);
    for (uint32_t track = 0; track < f->trace->tracks.count; track++) {
        rr_timeline_cover(f->timeline, rr_trace_thread_of(f->trace, track)->process, &query, true, &f->tiles);
        for (uint32_t depth = 0; depth < 20; depth++) {
            read_row(f, track, RR_ROW_CALLS + depth, &query);
            for (const rr_bar *bar = f->bars.items; bar < f->bars.items + f->bars.count; bar++) {
                CHECK(bar == f->bars.items || bar[-1].end <= bar->start);
                rr_map_set(&shown, key_of(track, depth, bar->start),
                           (uint64_t)bar->end << 8 | (bar->name + 1));
            }
        }
    }
    size_t matched = 0, count = shown.count;
    for (const true_span *span = f->made.spans.items; span < f->made.spans.items + f->made.spans.count;
         span++) {
        if (span->instant || span->end < query.from || span->start > query.to) continue;
        uint64_t bar = rr_map_get(&shown, key_of(span->track, span->depth, span->start));
        /* A chunk only a few cells wide is not sharpened, so its short spans may be missing. */
        if (bar || query.grain == 0 || (span->end - span->start) >> query.grain >= 8)
            CHECK_EQ(bar, (uint64_t)span->end << 8 | (span->name + 1));
        matched += bar != 0;
    }
    CHECK_EQ(matched, count);
    rr_map_free(&shown);
    return count;
}

static void check_random_views(fixture *f, int views) {
    rr_timeline_update(f->timeline, INT64_MAX);
    for (int view = 0; view < views; view++) {
        int64_t begin = f->timeline->begin, span = (f->trace->duration - begin) >> random_below(18);
        const true_span *near = &f->made.spans.items[random_below(f->made.spans.count)];
        int64_t from = RR_MAX(near->start - span / 2, begin + 1);
        size_t bars =
            check_view(f, (rr_query){from, from + span, rr_grain_of(span / 500), f->trace->duration});
        CHECK(bars > 0 && bars < 1000 * 16 * f->trace->tracks.count);
    }
}

TEST(views_from_summaries_are_true) {
    fixture f = set_up(FULL_CHUNKS);
    uint64_t summaries = 0, chunks = 0;
    for (size_t i = 0; i + 1 < f.trace->chunks.count; i++) {
        CHECK(f.trace->chunks.items[i].summary.grain > 0);
        summaries += f.trace->chunks.items[i].summary.block.body_size;
        chunks += f.trace->chunks.items[i].block.body_size;
    }
    CHECK(summaries * 25 < chunks);
    check_random_views(&f, 25);
    CHECK(!f.timeline->problem.message[0]);
    tear_down(&f);
}

TEST(a_file_without_summaries_or_with_damaged_ones_shows_the_same) {
    fixture f = set_up(FULL_CHUNKS);
    for (size_t i = 0; i < f.trace->chunks.count; i++) {
        if (i % 2) f.trace->chunks.items[i].summary.grain = 0;
        f.trace->chunks.items[i].summary.block.body_checksum++;
    }
    check_random_views(&f, 8);
    CHECK(!f.timeline->problem.message[0]);
    tear_down(&f);
}

TEST(a_lone_burst_shows_in_the_farthest_view) {
    fixture f =
        set_up((made_up_plan){.processes = 1, .threads = 1, .fibers = 1, .events = 700000, .depth = 1});
    rr_timeline_update(f.timeline, INT64_MAX);
    rr_query all = {0, f.trace->duration, 22, f.trace->duration};
    rr_timeline_cover(f.timeline, 0, &all, true, &f.tiles);
    read_row(&f, 1, RR_ROW_CALLS, &all);
    size_t bursts = 0;
    for (const true_span *span = f.made.spans.items + 2; span < f.made.spans.items + f.made.spans.count;
         span++) {
        if (span->depth > 0 || span[-1].depth > 0 || span->instant ||
            span->start - span[-1].end < (int64_t)2 << all.grain)
            continue;
        bool shown = false;
        for (size_t i = 0; i < f.bars.count; i++) shown |= f.bars.items[i].start == span->start;
        CHECK(shown);
        bursts++;
    }
    CHECK(bursts > 2 && f.bars.count < 400);
    tear_down(&f);
}

TEST(views_stay_true_when_tiles_are_dropped_for_the_budget) {
    fixture f = set_up(SMALL_CHUNKS);
    rr_timeline_update(f.timeline, INT64_MAX);
    size_t unbounded = f.timeline->coarse_bytes;
    f.timeline->coarse_budget = f.timeline->close_up_budget = unbounded / 2;
    check_random_views(&f, 25);
    for (int frame = 0; frame < 3; frame++) rr_timeline_update(f.timeline, 0);
    CHECK(f.timeline->coarse_bytes <= unbounded / 2 && f.timeline->close_up_bytes <= unbounded / 2);
    tear_down(&f);
}

TEST(reading_a_whole_file_at_once_keeps_to_the_budget) {
    fixture f = set_up(SMALL_CHUNKS);
    rr_timeline_reach(f.timeline, INT64_MAX);
    size_t budget = f.timeline->coarse_budget = f.timeline->coarse_bytes / 2;
    rr_timeline_fold(f.timeline, 0);
    rr_timeline_reach(f.timeline, INT64_MAX);
    CHECK(!rr_timeline_behind(f.timeline) && f.timeline->coarse_bytes < budget * 5 / 4);
    check_random_views(&f, 3);
    tear_down(&f);
}

TEST(forgetting_frees_the_past_and_keeps_the_rest_true) {
    fixture f = set_up(SMALL_CHUNKS);
    rr_timeline_update(f.timeline, INT64_MAX);
    size_t before = f.timeline->coarse_bytes;
    for (int round = 0; round < 4; round++) {
        rr_timeline_forget(f.timeline, f.trace->chunks.count / 3);
        check_random_views(&f, 5);
    }
    CHECK(f.timeline->coarse_bytes < before / 2);
    tear_down(&f);
}

TEST(the_loader_sharpens_a_view_without_being_waited_for) {
    fixture f = set_up(FULL_CHUNKS);
    const true_span *span = &f.made.spans.items[f.made.spans.count / 2];
    rr_query query = {span->start, span->end, 0, 0};
    int frames = 0;
    do {
        rr_timeline_update(f.timeline, INT64_MAX);
        rr_timeline_cover(f.timeline, 0, &query, false, &f.tiles);
        rr_timeline_request_tiles(f.timeline);
        frames++;
    } while (f.timeline->blurred);
    read_row(&f, span->track, RR_ROW_CALLS + span->depth, &query);
    CHECK(frames > 1 && f.bars.count == 1 && f.bars.items[0].end == span->end);
    tear_down(&f);
}

static void check_move(fixture *f, rr_place place, rr_move move, const true_span *expected) {
    CHECK_EQ(rr_navigate(f->timeline, &place, move), expected != NULL);
    if (expected) CHECK_EQ(place.bar.start, expected->start);
}

static const true_span *sibling_of(const made_up *made, const true_span *span, int way) {
    for (const true_span *other = span + way;
         other >= made->spans.items && other < made->spans.items + made->spans.count; other += way)
        if (other->track == span->track && !other->instant && other->depth <= span->depth)
            return other->depth == span->depth ? other : NULL;
    return NULL;
}

/* Its length, or -1 if there is none. */
static int64_t longest_callee(const made_up *made, const true_span *span) {
    int64_t longest = -1;
    for (const true_span *other = span;
         other < made->spans.items + made->spans.count && other->start <= span->end; other++)
        if (other->parent == span - made->spans.items && !other->instant)
            longest = RR_MAX(longest, other->end - other->start);
    return longest;
}

TEST(keys_reach_the_true_parent_siblings_and_longest_callee) {
    fixture f = set_up(FULL_CHUNKS);
    rr_timeline_update(f.timeline, INT64_MAX);
    for (int round = 0; round < 300; round++) {
        const true_span *span = &f.made.spans.items[random_below(f.made.spans.count)];
        for (uint64_t up = random_below(12); span->parent >= 0 && (up-- > 0 || span->instant);)
            span = &f.made.spans.items[span->parent];
        if (span->instant || f.trace->names.items[span->name].kind == RR_KIND_GC) continue;
        rr_place place;
        CHECK(rr_locate(f.timeline, span->track, span->start, span->name, &place));
        CHECK(place.bar.end == span->end && place.row == RR_ROW_CALLS + span->depth);
        check_move(&f, place, RR_TO_PARENT, span->parent < 0 ? NULL : &f.made.spans.items[span->parent]);
        check_move(&f, place, RR_TO_NEXT, sibling_of(&f.made, span, 1));
        check_move(&f, place, RR_TO_PREVIOUS, sibling_of(&f.made, span, -1));
        int64_t longest = longest_callee(&f.made, span);
        CHECK_EQ(rr_navigate(f.timeline, &place, RR_TO_LONGEST_CHILD), longest >= 0);
        if (longest >= 0) CHECK_EQ(place.bar.end - place.bar.start, longest);
        CHECK(place.bar.start >= span->start && place.bar.end <= span->end);
    }
    tear_down(&f);
}

TEST(the_longest_of_thousands_of_short_callees_is_found) {
    for (int round = 0; round < 8; round++) {
        fixture f = set_up((made_up_plan){
            .processes = 1, .threads = 1, .fibers = 1, .events = 8000, .depth = 2, .one_loop = true});
        rr_timeline_update(f.timeline, INT64_MAX);
        const true_span *loop = &f.made.spans.items[1];
        rr_place place;
        CHECK(rr_locate(f.timeline, loop->track, loop->start, loop->name, &place));
        CHECK(rr_navigate(f.timeline, &place, RR_TO_LONGEST_CHILD));
        CHECK_EQ(place.bar.end - place.bar.start, longest_callee(&f.made, loop));
        tear_down(&f);
    }
}

TEST(folding_hides_c_calls_and_the_inside_of_libraries) {
    fixture f = set_up(SMALL_CHUNKS);
    rr_timeline_fold(f.timeline, RR_FOLD_GEMS | RR_FOLD_C);
    rr_timeline_update(f.timeline, INT64_MAX);
    for (size_t i = 0; i < f.made.spans.count; i += 97) {
        const true_span *span = &f.made.spans.items[i], *caller = span;
        do caller = caller->parent < 0 ? NULL : &f.made.spans.items[caller->parent];
        while (caller && f.trace->names.items[caller->name].kind == RR_KIND_C_CALL);
        bool library = *f.trace->names.items[span->name].path == '/';
        bool hidden = f.trace->names.items[span->name].kind == RR_KIND_C_CALL ||
                      (library && caller && *f.trace->names.items[caller->name].path == '/');
        rr_place place;
        CHECK_EQ(rr_locate(f.timeline, span->track, span->start, span->name, &place) &&
                     place.bar.start == span->start,
                 !hidden);
    }
    tear_down(&f);
}

TEST(a_wait_for_the_gvl_names_the_thread_that_ran) {
    fixture f =
        set_up((made_up_plan){.processes = 1, .threads = 2, .fibers = 1, .events = 300000, .depth = 6});
    rr_timeline_update(f.timeline, INT64_MAX);
    size_t waits = 0;
    for (const true_span *span = f.made.spans.items; span < f.made.spans.items + f.made.spans.count; span++) {
        rr_place wait;
        rr_holder holders[RR_MOST_HOLDERS];
        if (strcmp(f.trace->names.items[span->name].text, "ready") != 0) continue;
        CHECK(rr_locate(f.timeline, span->track, span->start, span->name, &wait));
        CHECK_EQ(rr_find_holders(f.timeline, &wait, holders), 1);
        CHECK_EQ(holders[0].thread, 1 - f.trace->tracks.items[span->track].thread);
        CHECK(holders[0].ns > span->end - span->start - 20);
        waits += holders[0].has_method;
    }
    CHECK(waits > 3);
    tear_down(&f);
}

TEST(an_instant_of_any_kind_lies_in_its_strip_and_no_other) {
    enum { NAME = 9 };
    fixture f =
        set_up((made_up_plan){.processes = 1, .threads = 1, .fibers = 1, .events = 50000, .depth = 8});
    const true_span *event = f.made.spans.items;
    while (event->name != NAME) CHECK(++event < f.made.spans.items + f.made.spans.count);
    rr_query query = {event->start, event->start, 0, f.trace->duration};
    for (rr_kind kind = 0; kind < RR_KIND_COUNT; kind++) {
        if (rr_kinds[kind].shape == RR_SHAPE_SPAN) continue;
        f.trace->names.items[NAME].kind = kind;
        rr_timeline_fold(f.timeline, 0);
        rr_timeline_reach(f.timeline, INT64_MAX);
        rr_timeline_cover(f.timeline, 0, &query, true, &f.tiles);
        for (uint32_t row = RR_ROW_MARKS; row < RR_ROW_CALLS; row++) {
            read_row(&f, rr_row_crosses_lanes(row) ? RR_WHOLE_PROCESS : event->track, row, &query);
            bool found = false;
            for (size_t i = 0; i < f.bars.count; i++) found |= f.bars.items[i].name == NAME;
            CHECK_EQ(found, row == rr_kinds[kind].strip);
        }
    }
    tear_down(&f);
}
