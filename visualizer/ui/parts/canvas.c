#include "ui/parts/canvas.h"

#include <stdio.h>

#include "timeline/cover.h"
#include "ui/parts/graph.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

static int screen_y(const rr_canvas *canvas, int64_t y) {
    return canvas->lanes->area.y + (int)RR_MAX(-RR_MAX_SIDE, RR_MIN(y - canvas->lanes->scroll, RR_MAX_SIDE));
}

static void draw_row(rr_screen *screen, rr_canvas *canvas, const rr_lane *lane, uint32_t depth,
                     rr_rect rect) {
    if (!lane->counters) {
        rr_draw_calls(screen, &canvas->rows,
                      (rr_place){.process = lane->process, .track = lane->calls, .row = RR_ROW_CALLS + depth},
                      rect);
        return;
    }
    uint32_t name = canvas->lanes->counters.items[lane->first_counter + depth];
    rr_rows_use(&canvas->rows, &canvas->tiles, RR_COUNTER_NAMED + name);
    rr_draw_graph(screen, &canvas->rows, canvas->timeline->trace->names.items[name].text, rect);
    rr_rows_use(&canvas->rows, &canvas->tiles, RR_NO_TRACK);
}

static void draw_stack(rr_screen *screen, rr_canvas *canvas, const rr_lane *lane) {
    const rr_lanes *lanes = canvas->lanes;
    int row = lane->counters ? rr_graph_height(lanes) : rr_row_height(lanes);
    int64_t top = lane->y + rr_header_height(lanes), first = RR_MAX((lanes->scroll - top) / row, 0);
    int64_t end = RR_MIN(lane->shown, (lanes->scroll + lanes->area.h - top) / row + 1);
    for (int64_t depth = first; depth < end; depth++)
        draw_row(screen, canvas, lane, (uint32_t)depth,
                 (rr_rect){0, screen_y(canvas, top + depth * row), lanes->area.w, row});
    rr_draw_pauses(screen, &canvas->rows,
                   (rr_rect){0, screen_y(canvas, top + first * row), 0, (int)(end - first) * row});
    if (lane->shown >= RR_MIN(lane->depth, lane->in_view)) return;
    rr_rect footer = {0, screen_y(canvas, top + (int64_t)lane->shown * row), rr_px(screen, 150),
                      rr_px(screen, 16)};
    bool pointed = rr_add_target(screen, footer, RR_DO_DEEPEN_LANE, lane - lanes->all.items);
    rr_print(screen, rr_px(screen, 26), footer.y + footer.h / 2,
             pointed ? screen->theme->accent : screen->theme->muted, "+ %s %s",
             rr_text_count(lane->in_view - lane->shown).text, lane->counters ? "more" : "deeper");
}

/* The title lies over the lane's events, on a plate through which they still show. */
static void draw_title_and_events(rr_screen *screen, rr_canvas *canvas, const rr_lane *lane, rr_rect line,
                                  rr_color ground) {
    const rr_theme *theme = screen->theme;
    rr_font_style style = lane->type == RR_LANE_FIBER ? RR_FONT_PLAIN : RR_FONT_BOLD;
    int arrow = rr_px(screen, lane->type == RR_LANE_FIBER ? 26 : 13), middle = line.y + line.h / 2,
        gap = rr_px(screen, 8);
    char fibers[48] = "";
    if (lane->type == RR_LANE_THREAD && lane->more_fibers)
        snprintf(fibers, sizeof fibers, "  %s fibers", rr_text_count(lane->more_fibers + 1).text);
    screen->text.size = 0;
    rr_describe_lane(&screen->text, canvas->timeline->trace, lane);
    rr_rect name = {arrow + rr_px(screen, 12), line.y,
                    rr_font_width(screen->font, style, rr_buffer_bytes(&screen->text)), line.h};
    name.w = RR_MIN(name.w, line.w / 2);
    rr_rect plate = {0, line.y,
                     name.x + name.w + rr_font_width(screen->font, RR_FONT_PLAIN, rr_bytes_of(fibers)) + gap,
                     line.h};

    rr_draw_events(screen, &canvas->rows, (rr_place){.process = lane->process, .track = lane->calls}, line,
                   plate.w);
    rr_fill(screen, plate, rr_color_alpha(ground, 215));
    rr_font_symbol(screen->font, &screen->list, lane->closed ? RR_SYMBOL_RIGHT : RR_SYMBOL_DOWN, arrow,
                   middle, theme->muted);
    rr_print_fitted(screen, name, style, theme->text, rr_buffer_bytes(&screen->text), false);
    rr_print(screen, name.x + name.w, middle, theme->muted, "%s", fibers);
    if (rr_add_target(screen, plate, RR_DO_TOGGLE_LANE, lane - canvas->lanes->all.items))
        canvas->rows.hovering = false;
}

/* A header stays in view for as long as its lane does. */
static rr_rect header_of(const rr_canvas *canvas, const rr_lane *lane) {
    int height = rr_header_height(canvas->lanes);
    return (rr_rect){
        0, screen_y(canvas, RR_MIN(RR_MAX(lane->y, canvas->lanes->scroll), lane->y + lane->height - height)),
        canvas->lanes->area.w, height};
}

static void draw_thread_choice(rr_screen *screen, rr_canvas *canvas, const rr_lane *lane, rr_rect header) {
    const rr_profile_options *options = &canvas->measure->options;
    int right = header.w - rr_px(screen, 10);
    int left = rr_tool_button(screen, right, header.y + header.h / 2,
                              &(rr_tool){"Only this", "Add up this thread alone (o)",
                                         options->one_thread && options->thread == lane->id, RR_DO_ONE_THREAD,
                                         lane->id});
    if (rr_pointing(screen, (rr_rect){left, header.y, right - left, header.h})) canvas->rows.hovering = false;
}

static void draw_lane(rr_screen *screen, rr_canvas *canvas, const rr_lane *lane) {
    rr_rect header = header_of(canvas, lane);
    rr_rect line = {0, header.y + 1, header.w, rr_px(screen, 17)};
    rr_rect strip = {0, line.y + line.h, header.w, header.h - line.h - 1};
    rr_place row = {.process = lane->process, .track = lane->calls, .row = RR_ROW_CALLS};
    rr_rows_use(&canvas->rows, &canvas->tiles, lane->calls);
    if (lane->shown) {
        rr_rect before = rr_clip(screen, (rr_rect){0, header.y + header.h - 1, header.w, RR_MAX_SIDE});
        draw_stack(screen, canvas, lane);
        screen->list.clip = before;
    }
    rr_color ground = lane->type == RR_LANE_PROCESS ? screen->theme->raised : screen->theme->chrome;
    rr_fill(screen, header, ground);
    rr_fill(screen, (rr_rect){0, header.y, header.w, 1}, screen->theme->line);
    if (lane->type == RR_LANE_FIBER && lane->closed) {
        rr_draw_calls(screen, &canvas->rows, row, strip);
        rr_draw_pauses(screen, &canvas->rows, strip);
    }
    bool has_strip = lane->states != RR_NO_TRACK || (lane->type == RR_LANE_FIBER && lane->closed);
    draw_title_and_events(screen, canvas, lane, has_strip ? line : header, ground);
    rr_rows_use(&canvas->rows, &canvas->tiles, lane->states);
    rr_draw_states(screen, &canvas->rows,
                   (rr_place){.process = lane->process, .track = lane->states, .row = RR_ROW_CALLS}, strip);
    if (lane->type == RR_LANE_THREAD && canvas->measure->panel->tab == RR_PANEL_RANGE &&
        canvas->timeline->trace->threads.count > 1)
        draw_thread_choice(screen, canvas, lane, header);
}

static void draw_holes(rr_screen *screen, rr_canvas *canvas, uint32_t process, rr_rect rect) {
    for (size_t i = 0; i < canvas->timeline->holes.count; i++) {
        const rr_hole *hole = &canvas->timeline->holes.items[i];
        if (hole->process != process) continue;
        rect.x = rr_column_of(canvas->view, hole->from);
        rect.w = RR_MAX(rr_column_of(canvas->view, hole->to) - rect.x, rr_px(screen, 4));
        rr_draw_gap(screen, rect);
        if (rr_pointing(screen, rect) && screen->tip.size == 0)
            rr_buffer_string(&screen->tip, "The file is damaged here\nEvents of this time are missing.");
    }
}

/* Draws the lanes of one process from `first` on, and returns the index after them. */
static size_t draw_process(rr_screen *screen, rr_canvas *canvas, size_t first) {
    const rr_lane *lanes = canvas->lanes->all.items;
    uint32_t process = lanes[first].process;
    bool running =
        rr_still_running(canvas->timeline->trace, process) && !rr_timeline_behind(canvas->timeline);
    canvas->rows.query.end =
        running ? canvas->view->edge : rr_timeline_process_end(canvas->timeline, process);
    rr_timeline_cover(canvas->timeline, process, &canvas->rows.query, false, &canvas->tiles);
    size_t next = first;
    int64_t bottom = 0;
    while (next < canvas->lanes->all.count && lanes[next].process == process &&
           lanes[next].y < canvas->lanes->scroll + canvas->lanes->area.h) {
        draw_lane(screen, canvas, &lanes[next]);
        bottom = lanes[next].y + lanes[next].height;
        next = rr_lane_at(canvas->lanes, bottom);
    }
    int top = RR_MAX(screen_y(canvas, lanes[first].y), canvas->lanes->area.y);
    rr_rect across = {0, top, canvas->lanes->area.w, screen_y(canvas, bottom) - top};
    rr_rows_use(&canvas->rows, &canvas->tiles, RR_WHOLE_PROCESS);
    static const uint32_t bands[] = {RR_ROW_GC, RR_ROW_GAPS};
    for (size_t i = 0; i < RR_COUNT(bands); i++)
        rr_draw_bands(screen, &canvas->rows,
                      (rr_place){.process = process, .track = RR_WHOLE_PROCESS, .row = bands[i]}, across);
    draw_holes(screen, canvas, process, across);
    return next;
}

/* A tick in its lane's header for each match, as most are too small to see. */
static void draw_matches(rr_screen *screen, rr_canvas *canvas) {
    const rr_lanes *lanes = canvas->lanes;
    if (!rr_task_done(canvas->find->search)) return;
    const rr_match *matches = canvas->find->search->sample.items;
    size_t count = canvas->find->search->sample.count, low = 0, end = count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        matches[middle].start < canvas->rows.query.from ? (low = middle + 1) : (high = middle);
    }
    for (size_t from = low; from < end;) {
        size_t middle = (from + end) / 2;
        matches[middle].start <= canvas->rows.query.to ? (from = middle + 1) : (end = middle);
    }
    for (size_t i = low, stride = (end - low) / 8192 + 1; i < end; i += stride) {
        uint32_t track = rr_track_under(matches[i].track),
                 lane = track < lanes->lane_of.count ? lanes->lane_of.items[track] : 0;
        if (!lane || !lanes->all.items[lane - 1].height) continue;
        rr_fill(screen,
                (rr_rect){rr_column_of(canvas->view, matches[i].start),
                          header_of(canvas, &lanes->all.items[lane - 1]).y, rr_px(screen, 2),
                          rr_px(screen, 4)},
                screen->theme->accent);
    }
}

static void draw_missing_ends(rr_screen *screen, rr_canvas *canvas) {
    const rr_trace *trace = canvas->timeline->trace;
    rr_rect area = canvas->lanes->area;
    if (trace->forgotten) {
        rr_rect lost = {0, area.y, rr_column_of(canvas->view, canvas->timeline->begin), area.h};
        rr_fill(screen, lost, screen->theme->canvas);
        rr_font_hatch(screen->font, &screen->list, lost, screen->theme->line);
        if (rr_pointing(screen, lost))
            rr_buffer_string(&screen->tip,
                             "No longer kept\nA live window keeps only the newest part of a long run.");
    }
    if (!trace->ends_in_gap) return;
    rr_rect gap = {rr_column_of(canvas->view, trace->duration), area.y, rr_px(screen, 12), area.h};
    rr_draw_gap(screen, gap);
    if (!rr_pointing(screen, gap)) return;
    rr_buffer_string(&screen->tip, "The end of the trace is missing\n");
    rr_text_terminal(&screen->tip, rr_bytes_of(trace->names.items[trace->gap_name].text));
    if (trace->lost) rr_buffer_printf(&screen->tip, "\nLost\t%s records", rr_text_count(trace->lost).text);
}

static void draw_range(rr_screen *screen, rr_canvas *canvas) {
    if (!canvas->measure->active) return;
    rr_rect area = canvas->lanes->area;
    int left = rr_column_of(canvas->view, canvas->measure->from),
        right = rr_column_of(canvas->view, canvas->measure->to);
    rr_color veil = rr_color_alpha(screen->theme->canvas, 120);
    rr_fill(screen, (rr_rect){0, area.y, left, area.h}, veil);
    rr_fill(screen, (rr_rect){right, area.y, area.w - right, area.h}, veil);
    rr_fill(screen, (rr_rect){left, area.y, 1, area.h}, screen->theme->accent);
    rr_fill(screen, (rr_rect){right, area.y, 1, area.h}, screen->theme->accent);
}

/* Veils all time but the lit finding's. Each of its periods is marked, as many are too short to see. */
static void draw_finding(rr_screen *screen, rr_canvas *canvas) {
    const rr_finding *lit = canvas->units->lit;
    if (!lit) return;
    rr_rect area = canvas->lanes->area;
    rr_color veil = rr_color_alpha(screen->theme->canvas, 165);
    int done = 0;
    for (size_t i = 0; i < lit->periods.count; i++) {
        int left = rr_column_of(canvas->view, lit->periods.items[i].start);
        int right = RR_MAX(rr_column_of(canvas->view, lit->periods.items[i].end), left + rr_px(screen, 2));
        if (right <= done) continue;
        left = RR_MAX(left, done);
        rr_fill(screen, (rr_rect){done, area.y, left - done, area.h}, veil);
        rr_fill(screen, (rr_rect){left, area.y, right - left, area.h},
                rr_color_alpha(screen->theme->accent, 36));
        rr_fill(screen, (rr_rect){left, area.y, right - left, rr_px(screen, 4)}, screen->theme->accent);
        done = right;
    }
    rr_fill(screen, (rr_rect){done, area.y, area.w - done, area.h}, veil);
}

static void draw_scrollbar(rr_screen *screen, rr_canvas *canvas) {
    const rr_lanes *lanes = canvas->lanes;
    rr_rect area = lanes->area;
    if (lanes->height <= area.h) return;
    rr_rect groove = {area.w - rr_px(screen, 10), area.y, rr_px(screen, 10), area.h};
    int thumb = RR_MAX((int)((int64_t)area.h * area.h / lanes->height), rr_px(screen, 24));
    int y = area.y + (int)((area.h - thumb) * lanes->scroll / (lanes->height - area.h));
    if (rr_add_target(screen, groove, RR_AT_SCROLLBAR, 0)) canvas->rows.hovering = false;
    rr_fill(screen, groove, rr_color_alpha(screen->theme->chrome, 200));
    rr_fill(screen, (rr_rect){groove.x + rr_px(screen, 2), y, rr_px(screen, 6), thumb},
            rr_color_alpha(screen->theme->muted, 170));
}

void rr_draw_canvas(rr_screen *screen, rr_canvas *canvas, const rr_place *selected) {
    const rr_lanes *lanes = canvas->lanes;
    const rr_viewport *view = canvas->view;
    canvas->rows.selected = selected;
    canvas->rows.hovering = false;
    rr_rect area = lanes->area, before = rr_clip(screen, area);
    rr_fill(screen, area, screen->theme->canvas);
    rr_add_target(screen, area, RR_AT_LANES, 0);
    canvas->rows.query = rr_query_of(view);
    int64_t step = rr_tick_step(view, rr_px(screen, RR_TICK_GAP));
    for (int64_t tick = canvas->rows.query.from / step * step; tick <= canvas->rows.query.to; tick += step)
        rr_fill(screen, (rr_rect){rr_column_of(view, tick), area.y, 1, area.h}, screen->theme->grid);
    for (size_t i = rr_lane_at(lanes, lanes->scroll);
         i < lanes->all.count && lanes->all.items[i].y < lanes->scroll + area.h;)
        i = draw_process(screen, canvas, i);
    if (lanes->all.count == 0 && !rr_timeline_behind(canvas->timeline))
        rr_print(screen, rr_px(screen, 24), area.y + rr_px(screen, 32), screen->theme->muted,
                 canvas->timeline->trace->recording
                     ? "Waiting for the program's first events…"
                     : "Nothing to show: no events were recorded, or all are folded away.");
    draw_matches(screen, canvas);
    draw_missing_ends(screen, canvas);
    draw_finding(screen, canvas);
    draw_range(screen, canvas);
    draw_scrollbar(screen, canvas);
    screen->list.clip = before;
}

void rr_canvas_free(rr_canvas *canvas) {
    rr_rows_free(&canvas->rows);
    free(canvas->tiles.items);
}
