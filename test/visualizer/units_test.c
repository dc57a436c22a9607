/* The list of units, and a unit with its findings, as the user sees them. */
/* sources: visualizer/timeline/[a-z]*.c visualizer/work/[a-z]*.c */
/* sources: visualizer/ui/{model,parts,widgets}/?*.c visualizer/ui/?*.c */
/* sources: visualizer/draw/{font,system_fonts}.c test/visualizer/support/{made_up,scene}.c */
/* packages: freetype2 fontconfig harfbuzz */
#include <stdio.h>
#include <unistd.h>

#include "support/scene.h"
#include "support/user.h"
#include "trace/read/open.h"

#define ROW "Orders#index@app/orders.rb:5 orders/_row.html.erb@app/views/orders/_row.html.erb:4"

static char *paths[4];

static void describe_query(void) {
    uint8_t room[128];
    rr_details args = RR_DETAILS_IN(room);
    rr_details_text(&args, "sql", rr_bytes_of("SELECT * FROM users WHERE id = ?"));
    rr_details_add(scene_details(),
                   &(rr_detail){RR_DETAIL_GROUP, rr_bytes_of("args"), .bytes = rr_details_bytes(&args)});
    scene_stack(ROW);
}

/* Each query takes 9 ms of 10. Returns when the request ends. */
static int64_t add_request(int64_t time, const char *name, int queries) {
    rr_details_text(scene_details(), "unit", rr_bytes_of("request"));
    scene_enter(time, RR_KIND_SPAN, name);
    for (int i = 0; i < queries; i++, time += 10000) {
        scene_sample(time + 1000, 1000, ROW);
        describe_query();
        scene_enter(time + 1000, RR_KIND_SPAN, "sql.active_record");
        scene_sample(time + 10000, 9000, ROW);
        scene_leave(time + 10000);
    }
    scene_leave(time);
    return time;
}

static void begin_server(void) {
    scene_begin();
    scene_thread(1, "main");
    scene_enter(0, RR_KIND_CALL, "Server#run@app/server.rb:1");
    scene_thread(2, "puma 1");
}

static char *save_request(const char *name, int queries) {
    begin_server();
    return scene_save(add_request(0, name, queries));
}

/* Three requests, and a file that is no trace. */
static void open_files(void) {
    paths[0] = save_request("GET /quick", 12);
    paths[1] = save_request("GET /slow", 40);
    paths[2] = save_request("GET /gone", 20);
    paths[3] = save_request("GET /spoilt", 1);
    FILE *spoilt = fopen(paths[3], "w");
    CHECK(spoilt && fputs("no trace at all", spoilt) > 0 && fclose(spoilt) == 0);
    open_ui(rr_trace_open(paths[0], &(rr_error){0}));
    rr_ui_list(shown, paths, RR_COUNT(paths));
    settle();
}

static void close_files(void) {
    close_ui();
    for (size_t i = 0; i < RR_COUNT(paths); i++) {
        unlink(paths[i]);
        free(paths[i]);
    }
}

static const rr_why_unit *listed(size_t row) {
    CHECK(row < shown->lasting.list.rows.count);
    return &shown->lasting.list.rows.items[row]->unit;
}

static bool is_open(const char *name) {
    return !shown->listing && shown->units.open && strcmp(shown->units.open->name, name) == 0;
}

TEST(files_are_listed_slowest_first_and_a_click_opens_one_on_its_own_thread) {
    open_files();
    CHECK_EQ(shown->lasting.list.rows.count, 3);
    CHECK(strstr(listed(0)->sentence, "40 repeats of SELECT") && strstr(listed(2)->sentence, "12 repeats"));
    CHECK(rr_ui_warnings(shown)->count == 1 && strstr(rr_ui_warnings(shown)->items[0], paths[3]));
    click_on(RR_DO_OPEN_UNIT, 0);
    CHECK(is_open("GET /slow") && shown->trace->duration == 400000 * (int64_t)US &&
          shown->view.width < WIDTH);
    const rr_lane *lanes = shown->lanes.all.items;
    CHECK(lanes[1].id == 1 && !lanes[1].closed && lanes[2].closed);
    press_key('t');
    CHECK(shown->measure.profile->options.one_thread && shown->measure.profile->options.thread == 1);
    press_key(RR_KEY_ESCAPE);
    press_key(RR_KEY_ESCAPE);
    press_key(RR_KEY_END);
    press_key(RR_KEY_ENTER);
    CHECK(is_open("GET /quick"));
    press_key('y');
    lanes = shown->lanes.all.items;
    CHECK(shown->view.width == WIDTH && lanes[1].id == 0 && !lanes[1].closed && !lanes[2].closed);
    close_files();
}

TEST(a_file_that_has_gone_since_it_was_listed_says_so) {
    open_files();
    unlink(paths[2]);
    click_on(RR_DO_OPEN_UNIT, 1);
    CHECK(shown->listing && strstr(shown->messages.line, "No such file"));
    close_files();
}

/* How bright the picture is at a time, in the first lane's second row. */
static unsigned brightness_at(int64_t time) {
    int x = rr_column_of(&shown->view, time * US),
        y = shown->lanes.area.y + rr_header_height(&shown->lanes) + 20;
    const rr_draw_list *list = settle();
    rr_color color = 0;
    for (const rr_quad *quad = list->quads.items; quad < list->quads.items + list->quads.count; quad++)
        if (quad->u == RR_QUAD_FLAT && rr_rect_holds((rr_rect){quad->x, quad->y, quad->w, quad->h}, x, y))
            color = rr_color_mix(color, quad->color, quad->color >> 24);
    return color >> 8 & 255;
}

TEST(a_click_on_a_finding_lights_up_its_spans) {
    open_files();
    press_key(RR_KEY_END);
    press_key(RR_KEY_ENTER);
    unsigned query = brightness_at(55000), between = brightness_at(50500);
    click_on(RR_DO_LIGHT_FINDING, 0);
    CHECK(shown->units.lit && shown->units.lit->reason == RR_REASON_REPEATED_QUERY &&
          shown->units.lit->line == 4);
    CHECK(brightness_at(55000) > query * 9 / 10 && brightness_at(50500) < between * 2 / 3);
    press_key('2');
    CHECK(brightness_at(55000) < query / 2 && brightness_at(50500) >= between);
    press_key('2');
    CHECK(!shown->units.lit && brightness_at(55000) == query);
    close_files();
}

TEST(one_trace_lists_its_own_units_and_the_plot_opens_them) {
    begin_server();
    open_ui(scene_open(add_request(add_request(0, "GET /first", 12) + 5000, "GET /second", 30)));
    CHECK(!shown->units.found);
    drawn_at(2, 50000 * US, 0);
    click();
    press_key('y');
    CHECK(is_open("GET /first"));
    click_on(RR_DO_LIST, 0);
    click_on(RR_DO_SORT_UNITS, 0);
    CHECK_TEXT(listed(0)->name, "GET /first");
    for (int y = 40; y < 220 && !strstr(tip(), "GET"); y += 6) {
        point(WIDTH - 36, y);
        settle();
    }
    CHECK(strstr(tip(), "GET /second\nDuration\t300 ms"));
    click();
    CHECK(is_open("GET /second") &&
          llabs(rr_time_at(&shown->view, 0) - 125000 * (int64_t)US) < 5000 * (int64_t)US);
    close_ui();
}

static void add_random_event(int64_t time, int *depth) {
    static const char *const stacks[] = {ROW, ROW " Array#each " ROW, "Kernel#sleep",
                                         "Orders#index@app/orders.rb:6"};
    static const rr_kind spans[] = {RR_KIND_CALL, RR_KIND_SPAN, RR_KIND_SYSCALL, RR_KIND_GC};
    static const char *const states[] = {"running", "ready", "suspended"};
    const char *stack = stacks[random_below(RR_COUNT(stacks))];
    switch (random_below(9)) {
    case 0: scene_state(time, states[random_below(RR_COUNT(states))]); break;
    case 1: scene_sample(time, (int64_t)random_magnitude(40), stack); break;
    case 2:
        rr_details_int(scene_details(), "value", (int64_t)random_magnitude(63) * (random_one_in(2) ? 1 : -1));
        scene_instant(time, RR_KIND_COUNTER, random_one_in(2) ? "rss_bytes" : "depth");
        break;
    case 3:
        rr_details_int(scene_details(), "bytes", (int64_t)random_magnitude(63));
        rr_details_int(scene_details(), "weight", (int64_t)random_magnitude(63));
        scene_stack(stack);
        scene_instant(time, RR_KIND_ALLOCATION, "String");
        break;
    case 4:
    case 5:
        if (random_one_in(4)) rr_details_text(scene_details(), "unit", rr_bytes_of("job"));
        if (random_one_in(2)) scene_stack(stack);
        scene_enter(time, spans[random_below(RR_COUNT(spans))], "Orders#index@app/orders.rb:4");
        ++*depth;
        break;
    default:
        if (*depth) scene_leave(time);
        *depth -= *depth > 0;
    }
}

TEST(events_in_any_order_and_of_any_size_take_any_input) {
    for (int round = 0; round < 4; round++) {
        int depths[3] = {0};
        int64_t time = 0;
        scene_begin();
        for (uint32_t thread = 0; thread < RR_COUNT(depths); thread++) scene_thread(thread + 1, "");
        for (int event = 0; event < 2000; event++) {
            size_t thread = random_below(RR_COUNT(depths));
            scene_use(2 * (uint32_t)thread);
            add_random_event(time += (int64_t)random_magnitude(round % 2 ? 30 : 8), &depths[thread]);
            if (random_one_in(60)) scene_end_chunk();
        }
        open_ui(scene_open(time));
        for (const char *key = "tbfffoy1g"; *key; key++) press_key((uint8_t)*key);
        use_at_random(400);
        close_ui();
    }
}
