#include "ui/actions.h"

#include "ui/find.h"
#include "ui/lanes.h"
#include "ui/measure.h"
#include "ui/selection.h"
#include "ui/style.h"
#include "ui/viewport.h"

/* A key can clear the selection between the press on a tab and its release. */
static void show_panel(rr_ui *ui, rr_panel panel) {
    if (panel == RR_PANEL_RANGE)
        rr_measure(ui);
    else if (panel == RR_PANEL_NONE || ui->selecting)
        ui->panel = panel;
}

static void go_back(rr_ui *ui) {
    if (ui->overlay) {
        ui->overlay = RR_OVERLAY_NONE;
    } else if (ui->selecting && ui->panel != RR_PANEL_RANGE) {
        rr_select(ui, NULL);
    } else if (ui->panel || ui->measuring) {
        rr_stop_measuring(ui);
    } else {
        ui->find.text.size = 0;
        rr_search_changed(ui);
    }
}

static void zoom_to_selection(rr_ui *ui) {
    if (ui->measuring && (ui->panel != RR_PANEL_SPAN || !ui->selecting))
        rr_frame_times(ui, ui->range_from, ui->range_to, 0.02);
    else if (ui->selecting)
        rr_frame_times(ui, ui->selected.bar.start, ui->selected.bar.end, 0.05);
}

static void act_on_view(rr_ui *ui, rr_action action, int64_t number) {
    switch (action) {
    case RR_DO_PAUSE:
        ui->following ? rr_set_view(ui, ui->from, ui->span) : ui->trace->recording ? rr_go_live(ui) : (void)0;
        break;
    case RR_DO_GO_LIVE: rr_go_live(ui); break;
    case RR_DO_SHOW_ALL: ui->following = ui->moved = false; break;
    case RR_DO_ZOOM_TO_SELECTION: zoom_to_selection(ui); break;
    case RR_DO_ZOOM:
        rr_zoom(ui, (double)number,
                rr_rect_holds(ui->lanes_area, ui->x, ui->y) ? ui->x : ui->lanes_area.w / 2);
        break;
    case RR_DO_PAN: rr_set_view(ui, ui->from + (double)number * ui->span / 8, ui->span); break;
    case RR_DO_PAGE: ui->scroll += number * ui->lanes_area.h * 7 / 8; break;
    case RR_DO_FOLD: rr_set_fold(ui, ui->timeline->fold ^ (unsigned)number); break;
    case RR_DO_THIN_ROWS: ui->thin_rows = !ui->thin_rows; break;
    case RR_DO_THEME:
        ui->theme = ui->theme == &rr_theme_dark ? &rr_theme_light : &rr_theme_dark;
        ui->peaks_taken = 0;
        rr_styles_reset(ui);
        break;
    case RR_DO_TOGGLE_LANE:
        if ((size_t)number < ui->lanes.count) rr_lanes_toggle(ui, (size_t)number);
        break;
    case RR_DO_DEEPEN_LANE:
        if ((size_t)number < ui->lanes.count) rr_lanes_set(ui, &ui->lanes.items[number], RR_LANE_FULL);
        break;
    case RR_DO_ALL_LANES:
        for (const rr_lane *lane = ui->lanes.items; lane < ui->lanes.items + ui->lanes.count; lane++)
            rr_lanes_set(ui, lane, lane->type == RR_LANE_PROCESS ? RR_LANE_OPEN : (rr_lane_mode)number);
        break;
    default: break;
    }
}

void rr_act(rr_ui *ui, rr_action action, int64_t number) {
    switch (action) {
    case RR_DO_MOVE: rr_move_selection(ui, (rr_move)number); break;
    case RR_DO_SEARCH:
        ui->find.typing = true;
        ui->overlay = RR_OVERLAY_NONE;
        break;
    case RR_DO_STEP: rr_step(ui, (int)number); break;
    case RR_DO_SAVE: rr_start_saving(ui); break;
    case RR_DO_TABLE: show_panel(ui, ui->panel == RR_PANEL_RANGE ? RR_PANEL_NONE : RR_PANEL_RANGE); break;
    case RR_DO_SLOWEST: ui->owes_slowest = ui->selecting; break;
    case RR_DO_EXPLAIN: rr_toggle_explanation(ui); break;
    case RR_DO_PANEL: show_panel(ui, (rr_panel)number); break;
    case RR_DO_OVERLAY:
        ui->overlay = ui->overlay == number ? RR_OVERLAY_NONE : (rr_overlay)number;
        ui->column_scroll[RR_IN_OVERLAY] = 0;
        break;
    case RR_DO_BACK: go_back(ui); break;
    case RR_DO_SORT:
        ui->reversed = ui->order == number && !ui->reversed;
        ui->order = (rr_order_by)number;
        ui->sorted = false;
        ui->column_scroll[RR_IN_TABLE] = 0;
        break;
    case RR_DO_PICK_METHOD:
        if (rr_task_done(ui->profile)) rr_aim_at_slowest(ui, ui->profile, (uint32_t)number);
        break;
    case RR_DO_FOCUS_PATH:
        if (rr_task_done(ui->profile) && (size_t)number < ui->profile->paths.count)
            ui->focus = (uint32_t)number;
        ui->column_scroll[RR_IN_FLAME] = 0;
        break;
    default: act_on_view(ui, action, number);
    }
}
