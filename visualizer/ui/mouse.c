#include "ui/mouse.h"

static void on_drag(rr_mouse *mouse) {
    rr_screen *screen = mouse->screen;
    rr_viewport *view = mouse->view;
    int right = screen->x - mouse->press.x, down = screen->y - mouse->press.y;
    rr_rect lanes = mouse->lanes->area;
    switch (mouse->press.target.action) {
    case RR_AT_LANES:
        if (abs(right) > rr_px(screen, 8) || !view->following)
            rr_set_view(view, mouse->press.from - right * view->span / lanes.w, view->span);
        mouse->lanes->scroll = mouse->press.scroll - down;
        break;
    case RR_AT_RULER:
        rr_stop_following(view);
        rr_measure_between(mouse->measure,
                           (int64_t)(mouse->press.from + mouse->press.x * view->span / lanes.w),
                           rr_time_at(view, screen->x));
        break;
    case RR_AT_OVERVIEW:
        rr_set_view(view, rr_overview_time(view, screen->x) - view->span / 2, view->span);
        break;
    case RR_AT_SCROLLBAR:
        mouse->lanes->scroll =
            (screen->y - lanes.y) * mouse->lanes->height / RR_MAX(lanes.h, 1) - lanes.h / 2;
        break;
    case RR_AT_PANEL_EDGE:
        mouse->panel->height = RR_MAX((int)((mouse->press.panel_pixels - down) / screen->scale), 120);
        break;
    default: break;
    }
}

void rr_mouse_move(rr_mouse *mouse, int x, int y) {
    mouse->screen->x = x;
    mouse->screen->y = y;
    if (!mouse->press.held) return;
    mouse->press.dragged |= abs(x - mouse->press.x) + abs(y - mouse->press.y) > rr_px(mouse->screen, 3);
    if (mouse->press.dragged) on_drag(mouse);
}

void rr_mouse_press(rr_mouse *mouse, const rr_place *hovered, bool shift) {
    mouse->press.target = rr_target_at(mouse->screen, RR_DO_NOTHING);
    if (shift && mouse->press.target.action == RR_AT_LANES) mouse->press.target.action = RR_AT_RULER;
    mouse->press.held = true;
    mouse->press.dragged = false;
    mouse->press.x = mouse->screen->x;
    mouse->press.y = mouse->screen->y;
    mouse->press.from = mouse->view->from;
    mouse->press.scroll = mouse->lanes->scroll;
    mouse->press.panel_pixels = mouse->lanes->room - mouse->lanes->area.h;
    /* The span is taken now: in a live view it will have moved on by the release. */
    mouse->press.on_span = hovered != NULL;
    if (hovered) mouse->press.span = *hovered;
    if (mouse->press.target.action == RR_AT_OVERVIEW || mouse->press.target.action == RR_AT_SCROLLBAR)
        on_drag(mouse);
}

rr_target rr_mouse_release(rr_mouse *mouse) {
    rr_target target = mouse->press.target;
    if (!mouse->press.held) return (rr_target){0};
    mouse->press.held = false;
    if (target.action == RR_AT_RULER && mouse->press.dragged && mouse->measure->to > mouse->measure->from) {
        rr_measure_show(mouse->measure);
    } else if (target.action == RR_AT_RULER) {
        rr_measure_clear(mouse->measure);
    } else if (target.action == RR_AT_LANES && !mouse->press.dragged) {
        rr_select(mouse->selection, mouse->press.on_span ? &mouse->press.span : NULL);
    } else if (rr_rect_holds(target.rect, mouse->screen->x, mouse->screen->y)) {
        return target;
    }
    return (rr_target){0};
}

void rr_mouse_wheel(rr_mouse *mouse, const rr_input *input, bool covered) {
    rr_target target = rr_target_at(mouse->screen, RR_AT_LANES);
    /* With Shift, macOS and browsers report a turn of the wheel as sideways. */
    int pixels = (int)((input->shift && input->y == 0 ? -input->x : input->y) * rr_px(mouse->screen, 54));
    if (target.action == RR_AT_COLUMN) {
        *target.scroll = RR_MAX(*target.scroll - pixels, 0);
    } else if (covered || target.action == RR_DO_NOTHING) {
        return;
    } else if (input->shift || target.action == RR_AT_SCROLLBAR) {
        mouse->lanes->scroll -= pixels;
    } else {
        if (input->x != 0) rr_pan(mouse->view, input->x / 24);
        if (input->y != 0)
            rr_zoom(mouse->view, input->y,
                    target.action == RR_AT_OVERVIEW ? mouse->lanes->area.w / 2 : mouse->screen->x);
    }
}
