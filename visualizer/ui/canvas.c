/* The lanes that are in view, and what lies across them. */
#include <stdio.h>

#include "ui/lanes.h"
#include "ui/parts.h"
#include "ui/rows.h"
#include "ui/viewport.h"
#include "ui/widgets.h"

static int screen_y(const rr_ui *ui, int64_t y) {
    return ui->lanes_area.y + (int)RR_MAX(-RR_MAX_SIDE, RR_MIN(y - ui->scroll, RR_MAX_SIDE));
}

static void draw_stack(rr_ui *ui, const rr_lane *lane) {
    int row = rr_row_height(ui);
    int64_t top = lane->y + rr_header_height(ui), first = RR_MAX((ui->scroll - top) / row, 0);
    int64_t end = RR_MIN(lane->shown, (ui->scroll + ui->lanes_area.h - top) / row + 1);
    for (int64_t depth = first; depth < end; depth++)
        rr_draw_calls(
            ui,
            (rr_place){.process = lane->process, .track = lane->calls, .row = RR_ROW_CALLS + (uint32_t)depth},
            (rr_rect){0, screen_y(ui, top + depth * row), ui->lanes_area.w, row});
    rr_draw_pauses(ui, (rr_rect){0, screen_y(ui, top + first * row), 0, (int)(end - first) * row});
    if (lane->shown == lane->depth) return;
    rr_rect footer = {0, screen_y(ui, top + (int64_t)lane->shown * row), rr_px(ui, 150), rr_px(ui, 16)};
    bool pointed = rr_add_target(ui, footer, RR_DO_DEEPEN_LANE, lane - ui->lanes.items);
    rr_print(ui, rr_px(ui, 26), footer.y + footer.h / 2, pointed ? ui->theme->accent : ui->theme->muted,
             "+ %s deeper", rr_text_count(lane->depth - lane->shown).text);
}

/* The title lies over the lane's events, on a plate through which they still show. */
static void draw_title_and_events(rr_ui *ui, const rr_lane *lane, rr_rect line, rr_color ground) {
    const rr_theme *theme = ui->theme;
    rr_font_style style = lane->type == RR_LANE_FIBER ? RR_FONT_PLAIN : RR_FONT_BOLD;
    int arrow = rr_px(ui, lane->type == RR_LANE_FIBER ? 26 : 13), middle = line.y + line.h / 2,
        gap = rr_px(ui, 8);
    char fibers[48] = "";
    if (lane->type == RR_LANE_THREAD && lane->more_fibers)
        snprintf(fibers, sizeof fibers, "  %s fibers", rr_text_count(lane->more_fibers + 1).text);
    ui->text.size = 0;
    rr_describe_lane(&ui->text, ui, lane);
    rr_rect name = {arrow + rr_px(ui, 12), line.y, rr_font_width(ui->font, style, rr_buffer_bytes(&ui->text)),
                    line.h};
    name.w = RR_MIN(name.w, line.w / 2);
    rr_rect plate = {0, line.y,
                     name.x + name.w + rr_font_width(ui->font, RR_FONT_PLAIN, rr_bytes_of(fibers)) + gap,
                     line.h};

    rr_draw_events(ui, (rr_place){.process = lane->process, .track = lane->calls}, line, plate.w);
    rr_fill(ui, plate, rr_color_alpha(ground, 215));
    rr_font_symbol(ui->font, &ui->list, lane->closed ? RR_SYMBOL_RIGHT : RR_SYMBOL_DOWN, arrow, middle,
                   theme->muted);
    rr_print_fitted(ui, name, style, theme->text, rr_buffer_bytes(&ui->text), false);
    rr_print(ui, name.x + name.w, middle, theme->muted, "%s", fibers);
    if (rr_add_target(ui, plate, RR_DO_TOGGLE_LANE, lane - ui->lanes.items)) ui->hovering = false;
}

/* A header stays in view for as long as its lane does. */
static rr_rect header_of(const rr_ui *ui, const rr_lane *lane) {
    int height = rr_header_height(ui);
    return (rr_rect){0, screen_y(ui, RR_MIN(RR_MAX(lane->y, ui->scroll), lane->y + lane->height - height)),
                     ui->lanes_area.w, height};
}

static void draw_lane(rr_ui *ui, const rr_lane *lane) {
    rr_rect header = header_of(ui, lane);
    rr_rect line = {0, header.y + 1, header.w, rr_px(ui, 17)};
    rr_rect strip = {0, line.y + line.h, header.w, header.h - line.h - 1};
    rr_place row = {.process = lane->process, .track = lane->calls, .row = RR_ROW_CALLS};
    rr_tiles_pieces(&ui->tiles, lane->calls, &ui->pieces);
    if (lane->shown) {
        rr_rect before = rr_clip(ui, (rr_rect){0, header.y + header.h - 1, header.w, RR_MAX_SIDE});
        draw_stack(ui, lane);
        ui->list.clip = before;
    }
    rr_color ground = lane->type == RR_LANE_PROCESS ? ui->theme->raised : ui->theme->chrome;
    rr_fill(ui, header, ground);
    rr_fill(ui, (rr_rect){0, header.y, header.w, 1}, ui->theme->line);
    if (lane->type == RR_LANE_FIBER && lane->closed) {
        rr_draw_calls(ui, row, strip);
        rr_draw_pauses(ui, strip);
    }
    bool has_strip = lane->states != RR_NO_TRACK || (lane->type == RR_LANE_FIBER && lane->closed);
    draw_title_and_events(ui, lane, has_strip ? line : header, ground);
    rr_tiles_pieces(&ui->tiles, lane->states, &ui->pieces);
    rr_draw_states(ui, (rr_place){.process = lane->process, .track = lane->states, .row = RR_ROW_CALLS},
                   strip);
}

static void draw_holes(rr_ui *ui, uint32_t process, rr_rect rect) {
    for (size_t i = 0; i < ui->timeline->holes.count; i++) {
        const rr_hole *hole = &ui->timeline->holes.items[i];
        if (hole->process != process) continue;
        rect.x = rr_column_of(ui, hole->from);
        rect.w = RR_MAX(rr_column_of(ui, hole->to) - rect.x, rr_px(ui, 4));
        rr_draw_gap(ui, rect);
        if (rr_pointing(ui, rect) && ui->tip.size == 0)
            rr_buffer_string(&ui->tip, "The file is damaged here\nEvents of this time are missing.");
    }
}

/* Draws the lanes of one process from `first` on, and returns the index after them. */
static size_t draw_process(rr_ui *ui, size_t first) {
    const rr_lane *lanes = ui->lanes.items;
    uint32_t process = lanes[first].process;
    bool running = rr_still_running(ui->trace, process) && !rr_timeline_behind(ui->timeline);
    ui->query.end = running ? ui->edge : rr_timeline_process_end(ui->timeline, process);
    rr_timeline_cover(ui->timeline, process, &ui->query, false, &ui->tiles);
    size_t next = first;
    int64_t bottom = 0;
    while (next < ui->lanes.count && lanes[next].process == process &&
           lanes[next].y < ui->scroll + ui->lanes_area.h) {
        draw_lane(ui, &lanes[next]);
        bottom = lanes[next].y + lanes[next].height;
        next = rr_lane_at(ui, bottom);
    }
    int top = RR_MAX(screen_y(ui, lanes[first].y), ui->lanes_area.y);
    rr_rect across = {0, top, ui->lanes_area.w, screen_y(ui, bottom) - top};
    rr_tiles_pieces(&ui->tiles, RR_WHOLE_PROCESS, &ui->pieces);
    for (uint32_t row = RR_ROW_GC; row <= RR_ROW_GAPS; row++)
        rr_draw_bands(ui, (rr_place){.process = process, .track = RR_WHOLE_PROCESS, .row = row}, across);
    draw_holes(ui, process, across);
    return next;
}

/* A tick in its lane's header for each match, as most are too small to see. */
static void draw_matches(rr_ui *ui) {
    if (!rr_task_done(ui->search)) return;
    const rr_match *matches = ui->search->sample.items;
    size_t count = ui->search->sample.count, low = 0, end = count;
    for (size_t high = count; low < high;) {
        size_t middle = (low + high) / 2;
        matches[middle].start < ui->query.from ? (low = middle + 1) : (high = middle);
    }
    for (size_t from = low; from < end;) {
        size_t middle = (from + end) / 2;
        matches[middle].start <= ui->query.to ? (from = middle + 1) : (end = middle);
    }
    for (size_t i = low, stride = (end - low) / 8192 + 1; i < end; i += stride) {
        uint32_t track = matches[i].track, lane = track < ui->lane_of.count ? ui->lane_of.items[track] : 0;
        if (!lane || !ui->lanes.items[lane - 1].height) continue;
        rr_fill(ui,
                (rr_rect){rr_column_of(ui, matches[i].start), header_of(ui, &ui->lanes.items[lane - 1]).y,
                          rr_px(ui, 2), rr_px(ui, 4)},
                ui->theme->accent);
    }
}

static void draw_missing_ends(rr_ui *ui) {
    rr_rect area = ui->lanes_area;
    if (ui->trace->forgotten) {
        rr_rect lost = {0, area.y, rr_column_of(ui, ui->timeline->begin), area.h};
        rr_fill(ui, lost, ui->theme->canvas);
        rr_font_hatch(ui->font, &ui->list, lost, ui->theme->line);
        if (rr_pointing(ui, lost))
            rr_buffer_string(&ui->tip,
                             "No longer kept\nA live window keeps only the newest part of a long run.");
    }
    if (!ui->trace->ends_in_gap) return;
    rr_rect gap = {rr_column_of(ui, ui->trace->duration), area.y, rr_px(ui, 12), area.h};
    rr_draw_gap(ui, gap);
    if (!rr_pointing(ui, gap)) return;
    rr_buffer_string(&ui->tip, "The end of the trace is missing\n");
    rr_text_terminal(&ui->tip, rr_bytes_of(ui->trace->names.items[ui->trace->gap_name].text));
    if (ui->trace->lost)
        rr_buffer_printf(&ui->tip, "\nLost\t%s records", rr_text_count(ui->trace->lost).text);
}

static void draw_range(rr_ui *ui) {
    if (!ui->measuring) return;
    rr_rect area = ui->lanes_area;
    int left = rr_column_of(ui, ui->range_from), right = rr_column_of(ui, ui->range_to);
    rr_color veil = rr_color_alpha(ui->theme->canvas, 120);
    rr_fill(ui, (rr_rect){0, area.y, left, area.h}, veil);
    rr_fill(ui, (rr_rect){right, area.y, area.w - right, area.h}, veil);
    rr_fill(ui, (rr_rect){left, area.y, 1, area.h}, ui->theme->accent);
    rr_fill(ui, (rr_rect){right, area.y, 1, area.h}, ui->theme->accent);
}

static void draw_scrollbar(rr_ui *ui) {
    rr_rect area = ui->lanes_area;
    if (ui->lanes_height <= area.h) return;
    rr_rect groove = {area.w - rr_px(ui, 10), area.y, rr_px(ui, 10), area.h};
    int thumb = RR_MAX((int)((int64_t)area.h * area.h / ui->lanes_height), rr_px(ui, 24));
    int y = area.y + (int)((area.h - thumb) * ui->scroll / (ui->lanes_height - area.h));
    if (rr_add_target(ui, groove, RR_AT_SCROLLBAR, 0)) ui->hovering = false;
    rr_fill(ui, groove, rr_color_alpha(ui->theme->chrome, 200));
    rr_fill(ui, (rr_rect){groove.x + rr_px(ui, 2), y, rr_px(ui, 6), thumb},
            rr_color_alpha(ui->theme->muted, 170));
}

void rr_draw_canvas(rr_ui *ui) {
    rr_rect area = ui->lanes_area, before = rr_clip(ui, area);
    rr_fill(ui, area, ui->theme->canvas);
    rr_add_target(ui, area, RR_AT_LANES, 0);
    /* Cells are between one and two pixels wide. */
    ui->query = (rr_query){rr_time_at(ui, -8), rr_time_at(ui, area.w + 8),
                           rr_grain_of((int64_t)(2 * ui->span / area.w)), 0};
    int64_t step = rr_tick_step(ui);
    for (int64_t tick = ui->query.from / step * step; tick <= ui->query.to; tick += step)
        rr_fill(ui, (rr_rect){rr_column_of(ui, tick), area.y, 1, area.h}, ui->theme->grid);
    for (size_t i = rr_lane_at(ui, ui->scroll);
         i < ui->lanes.count && ui->lanes.items[i].y < ui->scroll + area.h;)
        i = draw_process(ui, i);
    if (ui->lanes.count == 0 && !rr_timeline_behind(ui->timeline))
        rr_print(ui, rr_px(ui, 24), area.y + rr_px(ui, 32), ui->theme->muted,
                 ui->trace->recording ? "Waiting for the program's first events…"
                                      : "Nothing to show: no events were recorded, or all are folded away.");
    draw_matches(ui);
    draw_missing_ends(ui);
    draw_range(ui);
    draw_scrollbar(ui);
    ui->list.clip = before;
}
