/* The table, the search, the explanation and the lanes, on traces with known times. */
/* sources: visualizer/timeline/[a-z]*.c visualizer/work/[a-z]*.c */
/* sources: visualizer/ui/{model,parts,widgets}/?*.c visualizer/ui/?*.c */
/* sources: visualizer/draw/{font,system_fonts}.c test/visualizer/support/{made_up,scene}.c */
/* packages: freetype2 fontconfig harfbuzz */
#include "support/scene.h"
#include "support/user.h"

/* `fetch` takes 10 ms: 2 of its own, 5 in a system call and 3 waiting for the GVL, which `crunch` holds. */
static void open_two_threads(void) {
    scene_begin();
    uint32_t first = scene_thread(1, "main");
    scene_enter(0, RR_KIND_CALL, "Api#fetch@app/api.rb:1");
    scene_state(0, "running");
    scene_sample(1000, 1000, "Api#fetch@app/api.rb:2");
    scene_state(1000, "suspended");
    scene_enter(1000, RR_KIND_SYSCALL, "read");
    uint32_t second = scene_thread(2, "worker");
    scene_state(1000, "running");
    scene_enter(1000, RR_KIND_CALL, "Sums#crunch@app/sums.rb:1");
    scene_use(first);
    scene_leave(6000);
    scene_state(6000, "ready");
    scene_use(second);
    scene_sample(9000, 8000, "Sums#crunch@app/sums.rb:3");
    scene_leave(9000);
    scene_state(9000, "suspended");
    scene_use(first);
    scene_state(9000, "running");
    rr_details_add(scene_details(), &(rr_detail){.type = RR_DETAIL_TRUE, .label = rr_bytes_of("suspended")});
    scene_sample(9000, 5000, "Api#fetch@app/api.rb:3 IO#read");
    scene_leave(10000);
    open_ui(scene_open(10000));
}

/* The rows that are listed, with a column's figures in ms. */
static const char *table(rr_order_by column) {
    static rr_buffer text;
    text.size = 0;
    for (size_t i = 0; i < shown->panel.range.rows.count; i++) {
        uint32_t name = shown->panel.range.rows.items[i];
        rr_buffer_printf(&text, "%s%s %g", i ? ", " : "", shown->trace->names.items[name].text,
                         (double)rr_range_profile_figure(shown->measure.profile, name, column) / 1e6);
    }
    return rr_buffer_terminated(&text);
}

TEST(the_table_counts_each_moment_once_and_can_leave_out_waits_and_threads) {
    open_two_threads();
    press_key('t');
    CHECK_TEXT(table(RR_BY_SELF), "Sums#crunch 8, Api#fetch 5, read 5");
    click_on(RR_DO_RUNNING_ONLY, 0);
    CHECK_TEXT(table(RR_BY_SELF), "Sums#crunch 8, Api#fetch 2");
    CHECK_TEXT(table(RR_BY_TOTAL), "Sums#crunch 8, Api#fetch 2");
    click_on(RR_DO_ONE_THREAD, 0);
    CHECK_TEXT(table(RR_BY_SELF), "Api#fetch 2");
    CHECK_EQ(shown->measure.profile->paths.items[0].total, 2000 * US);
    click_on(RR_DO_ONE_THREAD, 1);
    CHECK_TEXT(table(RR_BY_SELF), "Sums#crunch 8");
    press_key('o');
    rr_measure_between(&shown->measure, 7000 * US, 10000 * US);
    type("tt");
    CHECK_TEXT(table(RR_BY_SELF), "Sums#crunch 2, Api#fetch 1");
    close_ui();
}

TEST(samples_have_a_table_and_a_flame_graph_of_their_own) {
    open_two_threads();
    press_key('t');
    click_on(RR_DO_SOURCE, 0);
    CHECK_TEXT(table(RR_BY_SELF), "Sums#crunch 8, IO#read 5, Api#fetch 1, Api#fetch 0");
    CHECK_EQ(shown->measure.profile->paths.items[0].total, 14000 * US);
    press_key('b');
    CHECK_TEXT(table(RR_BY_TOTAL), "Sums#crunch 8, Api#fetch 1");
    rr_measure_between(&shown->measure, 4000 * US, 6000 * US);
    press_key('b');
    CHECK_TEXT(table(RR_BY_TOTAL), "IO#read 2, Sums#crunch 2, Api#fetch 2");
    close_ui();
}

TEST(a_search_narrows_the_table_and_control_a_takes_its_whole_text) {
    open_two_threads();
    type("t/api");
    CHECK_TEXT(table(RR_BY_TOTAL), "Api#fetch 10");
    press_control('a');
    type("crun");
    CHECK_TEXT(table(RR_BY_TOTAL), "Sums#crunch 8");
    press_control('a');
    press_key(RR_KEY_BACKSPACE);
    CHECK(shown->find.text.size == 0 && shown->panel.range.rows.count == 3);
    close_ui();
}

TEST(shift_and_drag_measures_in_the_lanes) {
    open_two_threads();
    double from = shown->view.from;
    point(300, 400);
    send((rr_input){.type = RR_INPUT_PRESS, .shift = true});
    point(600, 420);
    release();
    CHECK(shown->panel_layout.tab == RR_PANEL_RANGE && shown->view.from == from);
    CHECK(shown->measure.from == rr_time_at(&shown->view, 300) &&
          shown->measure.to == rr_time_at(&shown->view, 600));
    close_ui();
}

/* Calls of 1, 1, 3, 1 and 9 ms. */
static void open_calls(void) {
    static const int lengths[] = {1000, 1000, 3000, 1000, 9000};
    scene_begin();
    scene_thread(1, "main");
    for (int64_t i = 0; i < 5; i++) {
        scene_enter(i * 10000, RR_KIND_CALL, "Order#total@app/order.rb:1");
        scene_enter(i * 10000, RR_KIND_CALL, i == 2 ? "Tax#rate@app/tax.rb:1" : "Line#sum@app/line.rb:1");
        scene_leave(i * 10000 + lengths[i]);
        scene_leave(i * 10000 + lengths[i]);
    }
    open_ui(scene_open(50000));
}

TEST(a_search_lists_its_matches_and_a_click_goes_to_one) {
    open_calls();
    type("/total");
    CHECK(shown->panel_layout.tab == RR_PANEL_MATCHES);
    CHECK_EQ(shown->find.search->sample.items[2].ns, 3000 * US);
    click_on(RR_DO_PICK_MATCH, 2);
    CHECK(shown->selection.place.bar.start == 20000 * US && shown->find.number == 3);
    CHECK(shown->panel_layout.tab == RR_PANEL_MATCHES);
    type("n");
    CHECK(shown->selection.place.bar.start == 30000 * US && shown->find.number == 4);
    close_ui();
}

TEST(the_selected_call_is_the_one_that_is_explained) {
    open_calls();
    drawn_at(0, 21000 * US, 0);
    click();
    press_key('e');
    const char *text = rr_buffer_terminated(&shown->selection.explain->text);
    CHECK(strstr(text, "this call took 3.00 ms") && strstr(text, "+3.00 ms") && strstr(text, "Tax#rate"));
    CHECK_EQ(shown->selection.place.bar.start, 20000 * US);
    press_key(RR_KEY_RIGHT);
    text = rr_buffer_terminated(&shown->selection.explain->text);
    CHECK(strstr(text, "this call took 1.00 ms") && strstr(text, "Its time:") && strstr(text, "Line#sum"));
    close_ui();
}

static void exception_event(int64_t time, rr_kind kind, const char *name, int64_t number) {
    rr_details_int(scene_details(), "exception", number);
    scene_instant(time, kind, name);
}

static const char *details_of_selection(rr_buffer *text) {
    text->size = 0;
    rr_describe_inspection(text, shown->trace, shown->selection.inspection);
    return rr_buffer_terminated(text);
}

TEST(a_raise_is_found_once_and_says_where_it_was_rescued) {
    scene_begin();
    scene_thread(1, "main");
    scene_enter(0, RR_KIND_CALL, "Job#run@app/job.rb:1");
    exception_event(100, RR_KIND_RAISE, "KeyError@app/cart.rb:7", 4242);
    exception_event(200, RR_KIND_RESCUE, "IOError@app/other.rb:1", 99);
    scene_end_chunk();
    rr_details_text(scene_details(), "method", rr_bytes_of("Job#run"));
    exception_event(300, RR_KIND_RESCUE, "KeyError@app/job.rb:12", 4242);
    exception_event(500, RR_KIND_RAISE, "KeyError@app/cart.rb:8", 4242);
    scene_leave(1000);
    open_ui(scene_open(1000));
    rr_buffer text = {0};
    type("/KeyError");
    press_key(RR_KEY_ENTER);
    CHECK_EQ(shown->find.search->count, 2);
    CHECK_TEXT(details_of_selection(&text), "Rescued\tin Job#run, at app/job.rb:12\n");
    press_key('n');
    CHECK_TEXT(details_of_selection(&text), "Rescued\tby no rescue clause that was seen\n");
    rr_buffer_free(&text);
    close_ui();
}

static void nest(int64_t from, int64_t to, int depth) {
    for (int i = 0; i < depth; i++) scene_enter(from, RR_KIND_CALL, "Tree#walk@app/tree.rb:1");
    for (int i = 0; i < depth; i++) scene_leave(to);
}

TEST(lanes_are_in_order_and_a_deep_one_gets_the_rows_that_others_leave_empty) {
    static const char *const names[] = {"worker 10", "", "worker 9", "", "main"};
    static const uint32_t numbers[] = {2, 5, 3, 4, 1};
    scene_begin();
    for (int64_t i = 0; i < 5; i++) {
        scene_thread(numbers[i], names[i]);
        nest(i * 1000, i * 1000 + 900, 28);
    }
    open_ui(scene_open(5000));
    rr_buffer titles = {0};
    for (size_t i = 1; i < shown->lanes.all.count; i++) {
        rr_describe_lane(&titles, shown->trace, &shown->lanes.all.items[i]);
        rr_buffer_byte(&titles, ',');
        CHECK(shown->lanes.all.items[i].shown < 28);
    }
    CHECK_TEXT(rr_buffer_terminated(&titles), "main,Thread 4,Thread 5,worker 9,worker 10,");
    CHECK_EQ((shown->lanes.area.h - shown->lanes.height) / rr_row_height(&shown->lanes), 0);
    rr_buffer_free(&titles);
    for (uint32_t thread = 0; thread < 5; thread++) {
        rr_ui_show_times(shown, (thread * 1000 + 100) * (int64_t)US, (thread * 1000 + 800) * (int64_t)US);
        settle();
        CHECK_EQ(shown->lanes.all.items[shown->lanes.lane_of.items[2 * thread] - 1].shown, 28);
        CHECK(shown->lanes.height <= shown->lanes.area.h);
    }
    close_ui();
}
