/* Sampled frames among exact calls, as the user sees them. */
/* sources: visualizer/timeline/[a-z]*.c visualizer/work/[a-z]*.c */
/* sources: visualizer/ui/{model,parts,widgets}/?*.c visualizer/ui/?*.c */
/* sources: visualizer/draw/{font,system_fonts}.c test/visualizer/support/{made_up,scene}.c */
/* packages: freetype2 fontconfig harfbuzz */
#include <stdio.h>

#include "support/scene.h"
#include "support/user.h"
#include "timeline/builder.h"
#include "trace/read/open.h"

#define SERVER "Puma::Server#handle@/gems/puma-6.0.0/lib/puma/server.rb:9"
#define ACTION SERVER " Orders#index@app/orders.rb:5"
#define VIEW "ActionView::Base#render@/gems/actionview-8.0.0/lib/base.rb:7"
#define ESCAPE "ERB::Util.escape@/gems/actionview-8.0.0/lib/util.rb:2"
#define ROW(line) "orders/_row.html.erb@app/views/orders/_row.html.erb:" #line

/* A request whose action renders for 6 ms, with a query from 4.2 to 4.8 ms that no sample falls in. */
static void open_request(void) {
    scene_begin();
    scene_thread(1, "main");
    scene_stack(SERVER);
    scene_enter(0, RR_KIND_SPAN, "GET /orders");
    scene_sample(1000, 1000, SERVER " Rack::Head#call@/gems/rack-3.0.0/lib/rack/head.rb:15");
    scene_enter(1000, RR_KIND_CALL, "Orders#index@app/orders.rb:4");
    scene_sample(2000, 1000, ACTION " " VIEW " " ROW(2));
    scene_sample(3010, 990, ACTION " " VIEW " " ROW(2) " " ESCAPE " String#gsub");
    scene_sample(4000, 1000, ACTION " " VIEW " " ROW(4));
    scene_stack(ACTION " " VIEW " " ROW(4) " Relation#load@/gems/activerecord-8.0.0/lib/relation.rb:8");
    scene_enter(4200, RR_KIND_SPAN, "sql.active_record");
    scene_leave(4800);
    scene_sample(5000, 1000, ACTION " " VIEW " " ROW(4));
    scene_enter(5010, RR_KIND_SYSCALL, "futex");
    scene_leave(6990);
    scene_sample(7000, 2000, ACTION " Kernel#sleep");
    scene_leave(7000);
    scene_leave(8000);
    open_ui(scene_open(8000));
}

TEST(frames_hang_from_the_exact_span_that_they_were_sampled_in) {
    open_request();
    CHECK_TEXT(drawn_at(0, 500 * US, 1), "Rack::Head#call");
    CHECK_TEXT(drawn_at(0, 2500 * US, 1), "Orders#index");
    CHECK(!strstr(tip(), "estimate") && strstr(tip(), "Duration\t6.00 ms"));
    CHECK_TEXT(drawn_at(0, 2500 * US, 2), "ActionView::Base#render");
    CHECK(strstr(tip(), "estimate") && strstr(tip(), "Duration\tabout 4.00 ms"));
    CHECK_TEXT(drawn_at(0, 2500 * US, 3), "orders/_row.html.erb");
    CHECK(strstr(tip(), "app/views/orders/_row.html.erb:2") && strstr(tip(), "about 2.01 ms"));
    CHECK_TEXT(drawn_at(0, 2500 * US, 5), "String#gsub");
    CHECK_TEXT(drawn_at(0, 1500 * US, 4), "");
    press_key('g');
    CHECK_TEXT(drawn_at(0, 2500 * US, 4), "ERB::Util.escape");
    CHECK_TEXT(drawn_at(0, 2500 * US, 5), "");
    close_ui();
}

TEST(frames_give_way_to_an_exact_call_and_lie_under_a_wait) {
    open_request();
    CHECK_TEXT(drawn_at(0, 4100 * US, 3), "orders/_row.html.erb");
    CHECK_TEXT(drawn_at(0, 4500 * US, 2), "sql.active_record");
    CHECK_TEXT(drawn_at(0, 4500 * US, 3), "");
    CHECK_TEXT(drawn_at(0, 4900 * US, 3), "orders/_row.html.erb");
    CHECK_TEXT(drawn_at(0, 6000 * US, 2), "futex");
    CHECK_TEXT(drawn_at(0, 6000 * US, 3), "Kernel#sleep");
    close_ui();
}

TEST(a_frame_is_found_selected_and_left_by_the_arrows) {
    open_request();
    type("/_row");
    press_key(RR_KEY_ENTER);
    CHECK(selected_is("orders/_row.html.erb") && shown->find.search->count == 4);
    const rr_inspection *inspection = shown->selection.inspection;
    CHECK(inspection->samples == 2 && inspection->callers.count == 3);
    CHECK_EQ(shown->trace->names.items[inspection->callers.items[1]].line, 5);
    press_key(RR_KEY_RIGHT);
    CHECK_EQ(shown->trace->names.items[shown->selection.place.bar.name].line, 4);
    press_key(RR_KEY_UP);
    press_key(RR_KEY_UP);
    CHECK(selected_is("Orders#index") && !rr_is_sampled(shown->selection.place.track));
    press_key(RR_KEY_DOWN);
    CHECK(selected_is("ActionView::Base#render"));
    close_ui();
}

TEST(a_query_shows_the_line_of_the_template_that_made_it) {
    open_request();
    drawn_at(0, 4500 * US, 2);
    click();
    const rr_name *source = &shown->trace->names.items[shown->selection.source.name];
    CHECK(strcmp(source->path, "app/views/orders/_row.html.erb") == 0 && source->line == 4);
    close_ui();
}

/* Waits of up to 0.3 s reach back over many of another thread's chunks, some large enough for a summary. */
TEST(every_sample_is_drawn_at_every_zoom) {
    enum { SAMPLES = 1500 };
    static int64_t ends[SAMPLES + 1];
    char stack[64];
    scene_begin();
    uint32_t sampled = scene_thread(1, "main"), busy = scene_thread(2, "busy");
    for (int i = 1; i <= SAMPLES; i++) {
        ends[i] = ends[i - 1] + (random_one_in(100) ? 300000 : 1000);
        scene_use(busy);
        for (int64_t time = ends[i - 1]; time + 10 < ends[i]; time += i % 2 ? 20 : 2000) {
            scene_enter(time, RR_KIND_CALL, "Busy#step@app/busy.rb:1");
            scene_leave(time + 10);
            if (random_one_in(i % 2 ? 20000 : 10)) scene_end_chunk();
        }
        scene_use(sampled);
        snprintf(stack, sizeof stack, "Loop#run@app/loop.rb:1 Loop#step@app/loop.rb:%d", i);
        scene_sample(ends[i], ends[i] - ends[i - 1], stack);
    }
    open_ui(scene_open(ends[SAMPLES]));
    for (int round = 0; round < 80; round++) {
        size_t i = 1 + random_below(SAMPLES);
        while (round % 2 && i < SAMPLES && ends[i] - ends[i - 1] == 1000) i++;
        int64_t weight = (ends[i] - ends[i - 1]) * US,
                reach = RR_MIN(weight * 16, ends[SAMPLES] * US) >> random_below(14);
        int64_t time = ends[i - 1] * US + weight / 8 + (int64_t)random_below((uint64_t)weight * 3 / 4);
        rr_ui_show_times(shown, time - reach, time + reach);
        settle();
        CHECK_TEXT(drawn_at(sampled, time, 1), "Loop#step");
        CHECK_EQ(shown->trace->names.items[shown->canvas.rows.hovered.bar.name].line, i);
    }
    close_ui();
}

/* The bars of sampled frames and of counters that a grain keeps, as text. */
static char *samples_and_values(rr_tile *tile, int grain) {
    rr_buffer text = {0};
    for (const rr_part *part = tile->parts; part < tile->parts + tile->part_count; part++) {
        const uint32_t *starts = &tile->row_starts[part->first_row];
        for (uint32_t row = 0; row < part->rows && (rr_is_sampled(part->track) || rr_is_counter(part->track));
             row++)
            for (const rr_bar *bar = tile->bars + starts[row]; bar < tile->bars + starts[row + 1]; bar++)
                if (bar->rank >= grain)
                    rr_buffer_printf(&text, "%u %u %u %ld %ld\n", part->track, row, bar->name,
                                     (long)bar->start, (long)bar->end);
    }
    free(tile);
    return (char *)rr_buffer_terminated(&text);
}

/* Three chunks of short calls, with samples and values among them. */
static rr_trace *open_busy_view(void) {
    scene_begin();
    scene_thread(1, "main");
    scene_stack(ACTION " " VIEW);
    scene_enter(0, RR_KIND_SPAN, "render_template.action_view");
    int64_t time = 1;
    for (int step = 1; step <= 60000; step++, time += 4) {
        bool sampled = step % 900 == 0, query = sampled && random_one_in(2);
        if (query) scene_stack(ACTION " " VIEW " " ROW(4));
        scene_enter(time, query ? RR_KIND_SPAN : RR_KIND_CALL, "Order#total@app/order.rb:3");
        bool inside = query || random_one_in(2);
        if (sampled && inside)
            scene_sample(time + 1, 3600, ACTION " " VIEW " " ROW(4) " Order#total@app/order.rb:4 Array#sum");
        scene_leave(time + 2);
        if (sampled && !inside) scene_sample(time + 2, 3600, ACTION " " VIEW " " ROW(2) " " ESCAPE);
        if (step % 2500 == 0) {
            rr_details_int(scene_details(), "value", (int64_t)random_below(1000));
            scene_instant(time + 3, RR_KIND_COUNTER, "queue_depth");
        }
        if (step % 20000 == 0) scene_end_chunk();
    }
    return scene_open(time);
}

TEST(a_summary_gives_the_samples_and_values_of_its_chunk_unless_it_is_from_before_they_were_kept) {
    rr_trace *trace = open_busy_view();
    rr_builder *builder = rr_builder_new(trace);
    for (uint64_t i = 0; i < 3; i++) {
        rr_error problem = {0};
        rr_tile_source source = {trace->chunks.items[i], .number = i};
        int grain = (int)source.chunk.summary.grain;
        char *exact = samples_and_values(rr_builder_build(builder, &source, &problem), grain);
        source.coarse = true;
        source.chunk.block.body_checksum++;
        char *coarse = samples_and_values(rr_builder_build(builder, &source, &problem), grain);
        CHECK(strlen(exact) > 500 && !problem.message[0]);
        CHECK_TEXT(coarse, exact);
        source.chunk.summary.has_samples = false;
        free(rr_builder_build(builder, &source, &problem));
        CHECK(problem.message[0]);
        free(exact);
        free(coarse);
    }
    rr_builder_free(builder);
    rr_trace_close(trace);
}
