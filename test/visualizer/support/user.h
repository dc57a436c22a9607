/* Drives the UI as a user does, with no window. */
#ifndef USER_H
#define USER_H

#include <fontconfig/fontconfig.h>

#include "made_up.h"
#include "support/check.h"
#include "ui/bindings.h"
#include "ui/ui.h"
#include "ui/whole.h"

enum { WIDTH = 1200, HEIGHT = 800 };

static rr_font *font;
static rr_ui *shown;

static inline const rr_draw_list *settle(void) {
    return rr_ui_settle(shown, WIDTH, HEIGHT, 1);
}

static inline void open_ui(rr_trace *trace) {
    font = rr_font_new(&(rr_error){0});
    CHECK(font != NULL);
    shown = rr_ui_new(trace, font, &(rr_ui_options){"made up", "/no/such/folder", false, wake_nobody});
    settle();
}

static inline void close_ui(void) {
    rr_ui_free(shown);
    rr_font_free(font);
    FcFini();
}

static inline void send(rr_input input) {
    rr_ui_input(shown, &input);
}

static inline void press_key(uint32_t key) {
    send((rr_input){.type = RR_INPUT_KEY, .key = key});
    settle();
}

static inline void type(const char *text) {
    for (; *text; text++) press_key((uint8_t)*text);
}

static inline void point(int x, int y) {
    send((rr_input){.type = RR_INPUT_MOVE, .x = x, .y = y});
}

static inline void release(void) {
    send((rr_input){.type = RR_INPUT_RELEASE});
    settle();
}

static inline void drag(int x, int y, int to_x, int to_y) {
    point(x, y);
    send((rr_input){.type = RR_INPUT_PRESS});
    point(to_x, to_y);
    release();
}

static inline void press_on(rr_action action, size_t skip) {
    const rr_target *target = shown->screen.targets.items;
    while (target < shown->screen.targets.items + shown->screen.targets.count &&
           (target->action != action || skip-- > 0))
        target++;
    CHECK(target < shown->screen.targets.items + shown->screen.targets.count);
    point(target->rect.x + target->rect.w / 2, target->rect.y + target->rect.h / 2);
    send((rr_input){.type = RR_INPUT_PRESS});
}

static inline void click_on(rr_action action, size_t skip) {
    press_on(action, skip);
    release();
}

static inline void measure(int x, int to_x) {
    drag(x, shown->lanes.area.y - 5, to_x, shown->lanes.area.y - 5);
}

static inline bool selected_is(const char *name) {
    return shown->selection.active &&
           strcmp(shown->trace->names.items[shown->selection.place.bar.name].text, name) == 0;
}

/* Where the selection is drawn. */
static inline void point_at_selection(void) {
    const rr_lane *lane =
        &shown->lanes.all.items[shown->lanes.lane_of.items[rr_track_under(shown->selection.place.track)] - 1];
    int64_t y = lane->y - shown->lanes.scroll + rr_header_height(&shown->lanes) +
                (int64_t)(shown->selection.place.row - RR_ROW_CALLS) * rr_row_height(&shown->lanes);
    point((rr_column_of(&shown->view, shown->selection.place.bar.start) +
           rr_column_of(&shown->view, shown->selection.place.bar.end)) /
              2,
          shown->lanes.area.y + (int)y + 4);
    settle();
}

static inline void press_control(uint32_t key) {
    send((rr_input){.type = RR_INPUT_KEY, .key = key, .control = true});
    settle();
}

static inline const char *tip(void) {
    return rr_buffer_terminated(&shown->screen.tip);
}

/* The name of the bar that is drawn at a time and a depth in a track's lane, or "". */
static inline const char *drawn_at(uint32_t track, int64_t time, int depth) {
    const rr_lane *lane = &shown->lanes.all.items[shown->lanes.lane_of.items[track] - 1];
    point(rr_column_of(&shown->view, time), shown->lanes.area.y + (int)(lane->y - shown->lanes.scroll) +
                                                rr_header_height(&shown->lanes) +
                                                depth * rr_row_height(&shown->lanes) + 4);
    settle();
    const rr_place *hovered = rr_canvas_hovered(&shown->canvas);
    return hovered ? shown->trace->names.items[hovered->bar.name].text : "";
}

static inline void click(void) {
    drag(shown->screen.x, shown->screen.y, shown->screen.x, shown->screen.y);
}

/* Any input at any size must keep the picture in bounds. */
static inline void use_at_random(int rounds) {
    size_t bindings = 0;
    while (rr_bindings[bindings].key || rr_bindings[bindings].help) bindings++;
    int width = WIDTH, height = HEIGHT;
    double scale = 1;
    for (int round = 0; round < rounds; round++) {
        rr_input input = {.type = (rr_input_type)random_below(RR_INPUT_KEY + 1), .shift = !random_below(4)};
        input.x = input.type == RR_INPUT_WHEEL ? 0 : (double)random_below((uint64_t)width + 20) - 10;
        input.y = input.type == RR_INPUT_WHEEL ? (double)random_below(21) - 9
                                               : (double)random_below((uint64_t)height + 20) - 10;
        input.key = random_below(8) ? rr_bindings[random_below(bindings)].key : RR_KEY_ENTER;
        send(input);
        if (round % 100 == 99) {
            width = 1 + (int)random_below(random_below(4) ? 1400 : 60);
            height = 1 + (int)random_below(900);
            scale = 1 + (double)random_below(3) / 2;
        }
        if (round % 3) continue;
        const rr_draw_list *list = rr_ui_frame(shown, width, height, scale);
        for (const rr_quad *quad = list->quads.items; quad < list->quads.items + list->quads.count; quad++) {
            CHECK(quad->x + quad->w <= width && quad->y + quad->h <= height);
            CHECK(quad->u == RR_QUAD_FLAT ||
                  (quad->u + quad->w <= RR_ATLAS_SIDE && quad->v + quad->h <= RR_ATLAS_SIDE));
        }
    }
}

#endif
