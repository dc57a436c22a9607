/* Counters and allocations, as the user sees them. */
/* sources: visualizer/timeline/[a-z]*.c visualizer/work/[a-z]*.c */
/* sources: visualizer/ui/{model,parts,widgets}/?*.c visualizer/ui/?*.c */
/* sources: visualizer/draw/{font,system_fonts}.c test/visualizer/support/{made_up,scene}.c */
/* packages: freetype2 fontconfig harfbuzz */
#include "support/scene.h"
#include "support/user.h"
#include "timeline/cover.h"

static void count(int64_t time, const char *name, int64_t value) {
    rr_details_int(scene_details(), "value", value);
    scene_instant(time, RR_KIND_COUNTER, name);
}

static const char *tip_of_graph(int row, int64_t time) {
    const rr_lanes *lanes = &shown->lanes;
    point(rr_column_of(&shown->view, time * US),
          lanes->area.y + rr_header_height(lanes) + row * rr_graph_height(lanes) + 9);
    settle();
    return tip();
}

TEST(counters_lie_above_the_threads_and_hold_their_value_until_the_next) {
    scene_begin();
    scene_thread(1, "main");
    scene_enter(0, RR_KIND_CALL, "Job#run@app/job.rb:1");
    count(1000, "rss_bytes", 250000000);
    count(1000, "queue_depth", 1200);
    scene_end_chunk();
    count(6000, "queue_depth", -3);
    scene_leave(9000);
    open_ui(scene_open(9000));
    CHECK(shown->lanes.all.items[1].type == RR_LANE_COUNTERS &&
          shown->lanes.all.items[2].type == RR_LANE_THREAD);
    CHECK_TEXT(tip_of_graph(0, 8000), "rss_bytes\nValue\t250 MB\nSince\t1.000 ms");
    CHECK_TEXT(tip_of_graph(1, 500), "");
    CHECK_TEXT(tip_of_graph(1, 7000), "queue_depth\nValue\t-3\nSince\t6.000 ms");
    rr_ui_show_times(shown, 5000 * US, 5002 * US);
    CHECK_TEXT(tip_of_graph(1, 5001), "queue_depth\nValue\t1,200\nSince\t1.000 ms");
    click_on(RR_DO_TOGGLE_LANE, 0);
    CHECK(shown->lanes.all.items[1].shown == 0 && shown->lanes.all.items[2].shown == 1);
    close_ui();
}

static void allocate(int64_t time, int64_t bytes, int64_t weight, const char *stack) {
    rr_details_int(scene_details(), "bytes", bytes);
    rr_details_int(scene_details(), "weight", weight);
    scene_stack(stack);
    scene_instant(time, RR_KIND_ALLOCATION, "String");
}

TEST(the_flame_graph_is_sized_by_the_bytes_that_were_allocated) {
    scene_begin();
    scene_thread(1, "main");
    scene_enter(0, RR_KIND_CALL, "Job#run@app/job.rb:1");
    allocate(100, 40, 1, "Job#run@app/job.rb:2 Row#build@app/row.rb:5");
    allocate(200, 40, 1, "Job#run@app/job.rb:2 Row#build@app/row.rb:5");
    allocate(800, 100, 50, "Job#run@app/job.rb:3 String#*");
    scene_leave(1000);
    open_ui(scene_open(1000));
    type("tf");
    const rr_path *paths = shown->measure.profile->paths.items, *largest = &paths[paths[0].child];
    CHECK(paths[0].total == 5080 && largest->total == 5000 && largest->count == 50);
    CHECK(shown->trace->names.items[largest->name].line == 3 && paths[largest->sibling].count == 2);
    press_on(RR_DO_FOCUS_PATH, 0);
    settle();
    CHECK_TEXT(tip(), "Job#run\nTotal\t~5.00 kB, 98.4%\nObjects\t~50");
    release();
    rr_measure_between(&shown->measure, 0, 500 * US);
    type("tt");
    CHECK(shown->measure.profile->paths.items[0].total == 80 && shown->measure.profile->estimates.exact);
    close_ui();
}

enum { VALUES = 120000, STEP = 10 };

/* Each cell of the view must have its true lowest, highest and last value, and little else. */
static void check_view(const int *values, rr_query query) {
    rr_tiles tiles = {0};
    rr_pieces pieces = {0};
    rr_bars seen = {0};
    rr_timeline_cover(shown->timeline, 0, &query, true, &tiles);
    rr_tiles_pieces(&tiles, RR_COUNTER_NAMED, &pieces);
    rr_values_read(&pieces, &query, &seen);
    const rr_bar *bar = seen.items, *end = seen.items + seen.count;
    CHECK(seen.count > 0 && seen.count < 4000 && (query.from == 0 || bar->start < query.from));
    /* A chunk only a few cells wide is not sharpened. */
    for (int64_t cell = (int64_t)8 << query.grain, from = (query.from / cell + 1) * cell;
         from + cell <= query.to; from += cell) {
        float low = INFINITY, high = -INFINITY, true_low = low, true_high = high, last = 0, true_last = 0;
        for (; bar < end && bar->start < from + cell; bar++) {
            CHECK_EQ(bar->value, values[bar->start / (STEP * US)]);
            if (bar->start < from) continue;
            low = fminf(low, last = bar->value);
            high = fmaxf(high, last);
        }
        for (int64_t i = (from + STEP * US - 1) / (STEP * US); i < VALUES && i * STEP * US < from + cell;
             i++) {
            true_low = fminf(true_low, true_last = (float)values[i]);
            true_high = fmaxf(true_high, true_last);
        }
        CHECK(low == true_low && high == true_high && last == true_last);
    }
    free((void *)tiles.items);
    free(pieces.items);
    free(seen.items);
}

TEST(no_spike_is_lost_at_any_zoom) {
    static int values[VALUES];
    scene_begin();
    scene_thread(1, "main");
    for (int64_t i = 0; i < VALUES; i++) {
        values[i] = (int)random_below(random_one_in(5000) ? 1000000 : 50) * (random_one_in(2) ? 1 : -1);
        count(i * STEP, "queue_depth", values[i]);
        if (i > VALUES / 3 && random_one_in(900)) scene_end_chunk();
    }
    open_ui(scene_open((int64_t)VALUES * STEP));
    for (int round = 0; round < 60; round++) {
        int64_t span = shown->trace->duration >> round % 15;
        int64_t from = (int64_t)random_below((uint64_t)(shown->trace->duration - span) + 1);
        check_view(values, (rr_query){from, from + span, rr_grain_of(span / 500), 0});
    }
    close_ui();
}
