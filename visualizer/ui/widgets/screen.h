/* What the parts draw on. Drawing notes where things can be clicked, and input looks there. */
#ifndef RR_UI_WIDGETS_SCREEN_H
#define RR_UI_WIDGETS_SCREEN_H

#include "draw/font.h"
#include "ui/widgets/action.h"
#include "ui/widgets/theme.h"

typedef struct {
    rr_rect rect;
    rr_action action;
    int64_t number;
    int *scroll; /* of an RR_AT_COLUMN */
} rr_target;

typedef struct {
    rr_draw_list list;
    rr_font *font;
    const rr_theme *theme;
    double scale;
    int x, y;          /* the pointer */
    bool pointer_busy; /* it drags something, or an overlay covers the picture */
    RR_ARRAY(rr_target) targets;
    rr_buffer tip;  /* lines for the pointer to show */
    rr_buffer text; /* scratch */
    bool unsettled; /* this frame changed what the next will show */
} rr_screen;

/* Starts an empty picture. */
void rr_screen_begin(rr_screen *screen, int width, int height, double scale);
void rr_screen_free(rr_screen *screen);

static inline int rr_px(const rr_screen *screen, double size) {
    return (int)(size * screen->scale + 0.5);
}

static inline int rr_line_height(const rr_screen *screen) {
    return rr_px(screen, 19);
}

void rr_fill(rr_screen *screen, rr_rect rect, rr_color color);
void rr_outline(rr_screen *screen, rr_rect rect, int thickness, rr_color color);
/* Narrows the clip, and returns the old one to be put back. */
rr_rect rr_clip(rr_screen *screen, rr_rect rect);
/* Whether the pointer is on `rect` and on nothing above it. */
bool rr_pointing(const rr_screen *screen, rr_rect rect);
/* Returns rr_pointing. */
bool rr_add_target(rr_screen *screen, rr_rect rect, rr_action action, int64_t number);
/* The topmost thing under the pointer, of the actions from `least` on. */
rr_target rr_target_at(const rr_screen *screen, rr_action least);

#endif
