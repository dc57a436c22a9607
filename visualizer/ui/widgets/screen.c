#include "ui/widgets/screen.h"

#include <math.h>

void rr_screen_begin(rr_screen *screen, int width, int height, double scale) {
    rr_draw_list *list = &screen->list;
    screen->scale = fmax(0.5, fmin(scale, 4));
    list->width = RR_MAX(RR_MIN(width, RR_MAX_SIDE), 1);
    list->height = RR_MAX(RR_MIN(height, RR_MAX_SIDE), 1);
    list->clip = (rr_rect){0, 0, list->width, list->height};
    list->quads.count = 0;
    list->atlas = rr_font_begin(screen->font, rr_px(screen, 12));
    screen->targets.count = screen->tip.size = 0;
    screen->unsettled = false;
}

void rr_screen_free(rr_screen *screen) {
    free(screen->list.quads.items);
    free(screen->targets.items);
    rr_buffer_free(&screen->tip);
    rr_buffer_free(&screen->text);
}

void rr_fill(rr_screen *screen, rr_rect rect, rr_color color) {
    rr_draw_rect(&screen->list, rect, color);
}

void rr_outline(rr_screen *screen, rr_rect rect, int thickness, rr_color color) {
    rr_fill(screen, (rr_rect){rect.x, rect.y, rect.w, thickness}, color);
    rr_fill(screen, (rr_rect){rect.x, rect.y + rect.h - thickness, rect.w, thickness}, color);
    rr_fill(screen, (rr_rect){rect.x, rect.y, thickness, rect.h}, color);
    rr_fill(screen, (rr_rect){rect.x + rect.w - thickness, rect.y, thickness, rect.h}, color);
}

rr_rect rr_clip(rr_screen *screen, rr_rect rect) {
    rr_rect before = screen->list.clip;
    screen->list.clip = rr_rect_overlap(before, rect);
    return before;
}

bool rr_pointing(const rr_screen *screen, rr_rect rect) {
    return rr_rect_holds(rr_rect_overlap(rect, screen->list.clip), screen->x, screen->y) &&
           !screen->pointer_busy;
}

bool rr_add_target(rr_screen *screen, rr_rect rect, rr_action action, int64_t number) {
    *RR_PUSH(screen->targets) = (rr_target){rr_rect_overlap(rect, screen->list.clip), action, number, NULL};
    return rr_pointing(screen, rect);
}

rr_target rr_target_at(const rr_screen *screen, rr_action least) {
    for (size_t i = screen->targets.count; i-- > 0;) {
        const rr_target *target = &screen->targets.items[i];
        if (target->action >= least && rr_rect_holds(target->rect, screen->x, screen->y)) return *target;
    }
    return (rr_target){0};
}
