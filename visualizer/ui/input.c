/* Turns keys, clicks, drags and the wheel into actions. */
#include "ui/actions.h"
#include "ui/bindings.h"
#include "ui/find.h"
#include "ui/measure.h"
#include "ui/selection.h"
#include "ui/viewport.h"

static void on_key(rr_ui *ui, const rr_input *input) {
    ui->message[0] = '\0';
    if (input->control) {
        if (input->key == 's') rr_act(ui, RR_DO_SAVE, 0);
        if (input->key == 'f') rr_act(ui, RR_DO_SEARCH, 0);
        ui->closing |= input->key == 'q' || input->key == 'w';
        return;
    }
    if (input->key == RR_KEY_ENTER) rr_act(ui, RR_DO_STEP, input->shift ? -1 : 1);
    if (ui->find.typing && rr_type(ui, input->key)) return;
    for (const rr_binding *binding = rr_bindings; binding->key || binding->help; binding++)
        if (binding->key == input->key) rr_act(ui, binding->action, binding->number);
}

/* The topmost thing under the pointer, of the actions from `least` on. */
static rr_target target_at(rr_ui *ui, rr_action least) {
    /* Several inputs can come between frames, and each must find what the ones before it led to. */
    if (ui->stale && ui->list.width) rr_ui_frame(ui, ui->list.width, ui->list.height, ui->scale);
    for (size_t i = ui->targets.count; i-- > 0;)
        if (ui->targets.items[i].action >= least && rr_rect_holds(ui->targets.items[i].rect, ui->x, ui->y))
            return ui->targets.items[i];
    return (rr_target){0};
}

static void on_drag(rr_ui *ui) {
    int right = ui->x - ui->press.x, down = ui->y - ui->press.y;
    rr_rect lanes = ui->lanes_area;
    switch (ui->press.target.action) {
    case RR_AT_LANES:
        if (abs(right) > rr_px(ui, 8) || !ui->following)
            rr_set_view(ui, ui->press.from - right * ui->span / lanes.w, ui->span);
        ui->scroll = ui->press.scroll - down;
        break;
    case RR_AT_RULER: {
        rr_set_view(ui, ui->from, ui->span);
        int64_t anchor = (int64_t)(ui->press.from + ui->press.x * ui->span / lanes.w),
                time = rr_time_at(ui, ui->x);
        ui->range_from = RR_MIN(RR_MAX(RR_MIN(anchor, time), ui->timeline->begin), ui->edge);
        ui->range_to = RR_MAX(RR_MIN(RR_MAX(anchor, time), ui->edge), ui->range_from);
        ui->measuring = true;
        break;
    }
    case RR_AT_OVERVIEW: rr_set_view(ui, rr_overview_time(ui, ui->x) - ui->span / 2, ui->span); break;
    case RR_AT_SCROLLBAR:
        ui->scroll = (ui->y - lanes.y) * ui->lanes_height / RR_MAX(lanes.h, 1) - lanes.h / 2;
        break;
    case RR_AT_PANEL_EDGE:
        ui->panel_height = RR_MAX((int)((ui->press.panel_pixels - down) / ui->scale), 120);
        break;
    default: break;
    }
}

static void on_press(rr_ui *ui) {
    ui->message[0] = '\0';
    ui->find.typing = false;
    ui->press.target = target_at(ui, RR_DO_NOTHING);
    ui->press.held = true;
    ui->press.dragged = false;
    ui->press.x = ui->x;
    ui->press.y = ui->y;
    ui->press.from = ui->from;
    ui->press.scroll = ui->scroll;
    ui->press.panel_pixels = ui->lanes_room - ui->lanes_area.h;
    /* The span is taken now: in a live view it will have moved on by the release. */
    ui->press.on_span = ui->hovering;
    ui->press.span = ui->hovered;
    if (ui->press.target.action == RR_AT_OVERVIEW || ui->press.target.action == RR_AT_SCROLLBAR) on_drag(ui);
}

static void on_release(rr_ui *ui) {
    rr_target target = ui->press.target;
    if (!ui->press.held) return;
    ui->press.held = false;
    if (target.action == RR_AT_RULER && ui->press.dragged && ui->range_to > ui->range_from) {
        rr_measure(ui);
    } else if (target.action == RR_AT_RULER) {
        rr_stop_measuring(ui);
    } else if (target.action == RR_AT_LANES && !ui->press.dragged) {
        rr_select(ui, ui->press.on_span ? &ui->press.span : NULL);
    } else if (rr_rect_holds(target.rect, ui->x, ui->y)) {
        rr_act(ui, target.action, target.number);
    }
}

static void on_wheel(rr_ui *ui, const rr_input *input) {
    bool stale = ui->stale;
    ui->stale = false; /* the wheel moves no target */
    rr_target target = target_at(ui, RR_AT_LANES);
    ui->stale = stale;
    int pixels = (int)(input->y * rr_px(ui, 54));
    if (target.action == RR_AT_COLUMN) {
        ui->column_scroll[target.number] = RR_MAX(ui->column_scroll[target.number] - pixels, 0);
    } else if (ui->overlay || target.action == RR_DO_NOTHING) {
        return;
    } else if (input->shift || target.action == RR_AT_SCROLLBAR) {
        ui->scroll -= pixels;
    } else {
        if (input->x != 0) rr_set_view(ui, ui->from + input->x * ui->span / 24, ui->span);
        if (input->y != 0)
            rr_zoom(ui, input->y, target.action == RR_AT_OVERVIEW ? ui->lanes_area.w / 2 : ui->x);
    }
}

void rr_ui_input(rr_ui *ui, const rr_input *input) {
    switch (input->type) {
    case RR_INPUT_MOVE:
        ui->x = (int)input->x;
        ui->y = (int)input->y;
        if (!ui->press.held) break;
        ui->press.dragged |= abs(ui->x - ui->press.x) + abs(ui->y - ui->press.y) > rr_px(ui, 3);
        if (ui->press.dragged) on_drag(ui);
        break;
    case RR_INPUT_PRESS: on_press(ui); break;
    case RR_INPUT_RELEASE: on_release(ui); break;
    case RR_INPUT_WHEEL: on_wheel(ui, input); break;
    case RR_INPUT_KEY: on_key(ui, input); break;
    case RR_INPUT_CLOSE: ui->closing = true; break;
    default: break;
    }
    ui->stale = true;
}
