/* The UI with no window: input goes in, and state and draw lists come out. */
/* sources: visualizer/timeline/[a-z]*.c visualizer/work/[a-z]*.c */
/* sources: visualizer/ui/{model,parts,widgets}/?*.c visualizer/ui/?*.c */
/* sources: visualizer/draw/{font,system_fonts}.c test/visualizer/support/made_up.c */
/* packages: freetype2 fontconfig harfbuzz */
#include "support/user.h"
#include "timeline/evict.h"

static const made_up_plan ORDINARY = {
    .processes = 2, .threads = 2, .fibers = 2, .events = 150000, .depth = 8, .flush_every = 20000};

static made_up made;

static void set_up(made_up_plan plan) {
    made = made_up_trace(plan);
    open_ui(made_up_open(&made));
}

static void tear_down(void) {
    close_ui();
    made_up_free(&made);
}

TEST(the_wheel_zooms_about_the_pointer_and_a_drag_pans) {
    set_up(ORDINARY);
    int64_t under = rr_time_at(&shown->view, 300);
    double span = shown->view.span;
    point(300, 400);
    send((rr_input){.type = RR_INPUT_WHEEL, .y = 8});
    CHECK(shown->view.span < span / 9 && llabs(rr_time_at(&shown->view, 300) - under) <= 1);
    drag(300, 400, 500, 400);
    CHECK(llabs(rr_time_at(&shown->view, 500) - under) <= 1 && !shown->selection.active);
    press_key('0');
    CHECK(shown->view.from <= 0 && shown->view.from + shown->view.span >= (double)shown->trace->duration);
    CHECK_EQ(rr_ui_frame_delay(shown), -1);
    tear_down();
}

TEST(a_search_selects_its_match_which_hovering_and_clicking_find_too) {
    set_up(ORDINARY);
    type("g/rare");
    press_key(RR_KEY_ENTER);
    CHECK(selected_is("Report#rare") && shown->find.number == 1);
    CHECK(rr_style_of(&shown->styles, 5)->matches &&
          rr_style_of(&shown->styles, 0)->fill != rr_style_of(&shown->styles, 5)->fill);
    type("nz");
    rr_bar second = shown->selection.place.bar;
    point_at_selection();
    CHECK(shown->canvas.rows.hovering && shown->canvas.rows.hovered.bar.start == second.start &&
          shown->find.number == 2);
    CHECK(strstr(rr_buffer_terminated(&shown->screen.tip), "app/report.rb:1") &&
          strstr(rr_buffer_terminated(&shown->screen.tip), rr_text_duration(second.end - second.start).text));
    press_key(RR_KEY_ESCAPE);
    CHECK(!shown->selection.active);
    drag(shown->screen.x, shown->screen.y, shown->screen.x, shown->screen.y);
    CHECK(shown->selection.active && shown->selection.place.bar.start == second.start &&
          shown->selection.inspection->found);
    tear_down();
}

TEST(going_to_a_match_that_is_folded_away_unfolds) {
    set_up(ORDINARY);
    type("c/each");
    press_key(RR_KEY_ENTER);
    CHECK(selected_is("Array#each") && shown->timeline->fold == 0);
    tear_down();
}

TEST(the_table_leads_to_the_slowest_call) {
    set_up((made_up_plan){.processes = 1, .threads = 1, .fibers = 1, .events = 100000, .depth = 8});
    press_key('t');
    click_on(RR_DO_SORT, RR_BY_NAME);
    click_on(RR_DO_PICK_METHOD, 0);
    int64_t slowest = 0;
    for (const true_span *span = made.spans.items; span < made.spans.items + made.spans.count; span++)
        if (span->name == 4) slowest = RR_MAX(slowest, span->end - span->start);
    CHECK(selected_is("Array#each") &&
          shown->selection.place.bar.end - shown->selection.place.bar.start == slowest);
    press_key(RR_KEY_ESCAPE);
    type("0/each");
    press_key(RR_KEY_ENTER);
    if (shown->selection.place.bar.end - shown->selection.place.bar.start == slowest) press_key('n');
    CHECK(shown->selection.place.bar.end - shown->selection.place.bar.start < slowest);
    press_key('x');
    CHECK_EQ(shown->selection.place.bar.end - shown->selection.place.bar.start, slowest);
    click_on(RR_DO_EXPLAIN, 0);
    CHECK(strstr(rr_buffer_terminated(&shown->selection.explain->text), "Array#each"));
    press_key(RR_KEY_UP);
    press_key(RR_KEY_ESCAPE);
    CHECK(shown->selection.explain == NULL);
    tear_down();
}

TEST(dragging_on_the_ruler_measures_and_a_failed_save_says_why) {
    set_up(ORDINARY);
    measure(700, 200);
    CHECK(shown->panel_layout.tab == RR_PANEL_RANGE && shown->measure.profile->methods.count > 0);
    CHECK(shown->measure.profile->range.from == rr_time_at(&shown->view, 200) &&
          shown->measure.profile->range.to == rr_time_at(&shown->view, 700));
    click_on(RR_DO_FOCUS_PATH, 0);
    CHECK(shown->panel.range.focus != 0);
    click_on(RR_DO_SAVE, 0);
    CHECK(strstr(shown->messages.line, "Cannot save /no/such/folder/"));
    tear_down();
}

TEST(closing_waits_for_a_save_and_is_called_off_if_that_fails) {
    set_up(ORDINARY);
    send((rr_input){.type = RR_INPUT_KEY, .key = 's', .control = true});
    send((rr_input){.type = RR_INPUT_KEY, .key = 'q', .control = true});
    while (shown->saving.save) CHECK(!rr_ui_closed(shown));
    CHECK(strstr(shown->messages.line, "Cannot save"));
    send((rr_input){.type = RR_INPUT_CLOSE});
    CHECK(rr_ui_closed(shown));
    tear_down();
}

TEST(a_tab_that_goes_while_it_is_held_does_nothing) {
    set_up(ORDINARY);
    type("t/rare");
    press_key(RR_KEY_ENTER);
    press_on(RR_DO_PANEL, 0);
    press_key(RR_KEY_ESCAPE);
    release();
    CHECK(!shown->selection.active && shown->panel_layout.tab == RR_PANEL_NONE);
    tear_down();
}

TEST(a_cleared_range_takes_its_table_with_it) {
    set_up(ORDINARY);
    measure(200, 700);
    press_key(RR_KEY_ESCAPE);
    CHECK(!shown->measure.active && !shown->measure.profile);
    measure(200, 700);
    measure(300, 300);
    CHECK(!shown->measure.active && !shown->measure.profile && shown->panel_layout.tab == RR_PANEL_NONE);
    measure(5, 0); /* before the trace begins */
    CHECK(!shown->measure.active);
    tear_down();
}

TEST(time_that_was_let_go_is_neither_added_up_nor_saved) {
    set_up((made_up_plan){
        .processes = 1, .threads = 1, .fibers = 1, .events = 50000, .depth = 8, .flush_every = 1000});
    measure(20, 22 + rr_px(&shown->screen, 3));
    press_key('t');
    size_t gone = 1;
    while (shown->trace->chunks.items[gone - 1].meta.end <= shown->measure.to) gone++;
    rr_timeline_forget(shown->timeline, gone);
    click_on(RR_DO_SAVE, 0);
    CHECK(strstr(shown->messages.line, "no longer kept"));
    press_key(RR_KEY_ESCAPE);
    press_key('t');
    CHECK_EQ(shown->measure.profile->range.from, shown->timeline->begin);
    tear_down();
}

TEST(the_panel_follows_its_edge_back_from_the_top) {
    set_up(ORDINARY);
    press_key('t');
    drag(600, shown->lanes.area.y + shown->lanes.area.h + 2, 600, 0);
    int least = shown->lanes.area.h, edge = shown->lanes.area.y + least + 2;
    drag(600, edge, 600, edge + 50);
    CHECK_EQ(shown->lanes.area.h, least + 50);
    tear_down();
}

TEST(thousands_of_fibers_scroll_and_collapse) {
    set_up((made_up_plan){.processes = 1, .threads = 1, .fibers = 5000, .events = 100000, .depth = 4});
    CHECK(shown->lanes.all.count > 4500 && shown->lanes.height > 4500 * 20);
    drag(WIDTH - 3, 300, WIDTH - 3, HEIGHT);
    CHECK_EQ(shown->lanes.scroll, shown->lanes.height - shown->lanes.area.h);
    CHECK(shown->screen.list.quads.count < 20000);
    press_key('[');
    CHECK_EQ(shown->lanes.height, rr_header_height(&shown->lanes));
    type("/rare");
    press_key(RR_KEY_ENTER);
    press_key('z');
    point_at_selection();
    CHECK(shown->canvas.rows.hovering &&
          shown->canvas.rows.hovered.bar.start == shown->selection.place.bar.start);
    tear_down();
}

TEST(the_bottom_of_a_stack_ten_thousand_deep_can_be_reached) {
    set_up((made_up_plan){.processes = 1, .threads = 1, .fibers = 1, .events = 200000, .depth = 16000});
    type("/rare");
    press_key(RR_KEY_ENTER);
    type("Nz");
    point_at_selection();
    CHECK(shown->selection.place.row > 10000 && shown->canvas.rows.hovering &&
          shown->canvas.rows.hovered.row == shown->selection.place.row);
    CHECK_EQ(shown->selection.inspection->callers.count, shown->selection.place.row - RR_ROW_CALLS);
    press_key('t');
    CHECK(shown->measure.profile->paths.count > 10000);
    tear_down();
}

TEST(a_damaged_chunk_is_said_once_it_is_read) {
    set_up(ORDINARY);
    shown->trace->chunks.items[3].block.body_checksum++;
    press_key('t');
    CHECK(rr_ui_warnings(shown)->count == 1 && strstr(shown->messages.line, "damaged"));
    CHECK_EQ(shown->trace->warnings.count, 0);
    tear_down();
}

static bool says_damage_in(const rr_chunk_meta *meta) {
    int64_t middle = (meta->begin + meta->end) / 2;
    rr_ui_show_times(shown, middle - 500, middle + 500);
    point(WIDTH / 2, shown->lanes.area.y + 60);
    settle();
    return strstr(rr_buffer_terminated(&shown->screen.tip), "damaged here");
}

TEST(damaged_and_missing_chunks_are_marked_where_they_were) {
    set_up((made_up_plan){
        .processes = 1, .threads = 1, .fibers = 1, .events = 100000, .depth = 8, .flush_every = 20000});
    rr_chunk *chunks = shown->trace->chunks.items, missing = chunks[3];
    chunks[1].block.body_checksum++;
    memmove(&chunks[3], &chunks[4], (--shown->trace->chunks.count - 3) * sizeof *chunks);
    type("cc");
    CHECK(says_damage_in(&chunks[1].meta) && says_damage_in(&missing.meta) &&
          !says_damage_in(&chunks[2].meta));
    CHECK_EQ(shown->timeline->holes.count, 2);
    tear_down();
}

TEST(a_note_that_every_process_has_is_shown_once) {
    set_up(ORDINARY);
    for (uint32_t process = 0; process < 2; process++)
        *RR_PUSH(shown->trace->notes) = (rr_note){.process = process, .text = "The same."};
    press_key('i');
    CHECK_EQ(shown->messages.notes.ends.count, 1);
    tear_down();
}

TEST(labels_shorten_from_the_namespace_down) {
    set_up(ORDINARY);
    const rr_style *style = rr_style_of(&shown->styles, 2);
    const char *label = (const char *)shown->styles.labels.data + style->label_at;
    CHECK(strncmp(label + style->form_at[1], "Utils.escape", 12) == 0 &&
          strncmp(label + style->form_at[2], "escape", 6) == 0);
    style = rr_style_of(&shown->styles, 9);
    CHECK(!memchr(shown->styles.labels.data + style->label_at, 0x1b, style->label_size));
    tear_down();
}

static uint64_t ink_of(const char *text, bool *coloured) {
    rr_draw_list list = {.clip = {0, 0, 500, 50}};
    rr_font_draw(font, &list, RR_FONT_PLAIN, 5, 25, rr_bytes_of(text), 0xffffffff);
    CHECK_EQ(list.quads.count, 1);
    rr_quad quad = list.quads.items[0];
    uint64_t hash = 0;
    for (int i = 0; i < quad.w * quad.h; i++) {
        rr_color pixel =
            shown->screen.list.atlas->pixels[(quad.v + i / quad.w) * RR_ATLAS_SIDE + quad.u + i % quad.w];
        hash = hash * 31 + pixel;
        *coloured |= pixel >> 24 && (pixel & 0xff) != (pixel >> 16 & 0xff);
    }
    CHECK(quad.h < 20);
    free(list.quads.items);
    return hash;
}

TEST(other_scripts_get_glyphs_of_their_own) {
    set_up(ORDINARY);
    bool coloured = false;
    /* Missing glyphs would all be the same box. Lam and alef are shaped into one. */
    CHECK(ink_of("請", &coloured) != ink_of("求", &coloured) &&
          ink_of("ж", &coloured) != ink_of("لا", &coloured) && !coloured);
    ink_of("🍎", &coloured);
    CHECK(coloured);
    tear_down();
}

TEST(random_input_at_any_size_keeps_the_picture_in_bounds) {
    set_up(ORDINARY);
    use_at_random(2500);
    tear_down();
}
