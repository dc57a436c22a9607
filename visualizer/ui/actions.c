/* What keys and clicks do. */
#include "trace/read/open.h"
#include "ui/bindings.h"
#include "ui/ui.h"
#include "ui/whole.h"

/* A key can clear the selection between the press on a tab and its release. */
static void show_panel(rr_ui *ui, rr_panel_tab tab) {
    if (tab == RR_PANEL_RANGE)
        rr_measure_show(&ui->measure);
    else if (tab != RR_PANEL_SPAN || ui->selection.active)
        rr_panel_show(&ui->panel_layout, tab);
}

static void go_back(rr_ui *ui) {
    if (ui->overlay.page)
        rr_overlay_toggle(&ui->overlay, RR_OVERLAY_NONE);
    else if (ui->selection.active && ui->panel_layout.tab != RR_PANEL_RANGE)
        rr_select(&ui->selection, NULL);
    else if (ui->panel_layout.tab == RR_PANEL_RANGE || ui->measure.active)
        rr_measure_clear(&ui->measure);
    else if (ui->find.text.size)
        rr_find_set(&ui->find, "");
    else if (ui->units.lit)
        ui->units.lit = NULL;
    else if (ui->lasting.files)
        ui->listing = true;
}

static void toggle_findings(rr_ui *ui) {
    const rr_place *selected = &ui->selection.place;
    if (ui->units.beside) {
        rr_units_close(&ui->units);
        ui->revealed = 0; /* the selection's lane has moved */
        return;
    }
    rr_units_find(&ui->units);
    rr_units_open(&ui->units, ui->selection.active ? rr_track_under(selected->track) : RR_NO_TRACK,
                  selected->bar.start);
}

/* The trace that lies behind a list of files may be none that the user chose. */
static void toggle_list(rr_ui *ui) {
    ui->listing = !ui->listing || ui->lasting.files;
    if (!ui->listing || ui->lasting.files) return;
    rr_units_find(&ui->units);
    rr_unit_list_show(&ui->lasting.list, ui->units.found);
}

static void open_chosen_unit(rr_ui *ui) {
    const rr_found_unit *chosen = ui->lasting.list.chosen;
    if (!chosen) return;
    if (ui->lasting.files) {
        const char *path = ui->lasting.files->paths.items[chosen->file], *slash = strrchr(path, '/');
        rr_error error;
        rr_trace *trace = rr_trace_open(path, &error);
        if (!trace) {
            rr_ui_say(ui, "%s", error.message);
            return;
        }
        rr_whole_release_trace(ui);
        rr_whole_take_trace(ui, trace, slash ? slash + 1 : path);
    }
    ui->listing = false;
    rr_select(&ui->selection, NULL);
    rr_units_open(&ui->units, chosen->unit.track, chosen->unit.start + rr_why_duration(&chosen->unit) / 2);
}

static void zoom_to_selection(rr_ui *ui) {
    if (ui->measure.active && (ui->panel_layout.tab != RR_PANEL_SPAN || !ui->selection.active))
        rr_frame_times(&ui->view, ui->measure.from, ui->measure.to, 0.02);
    else if (ui->selection.active)
        rr_frame_times(&ui->view, ui->selection.place.bar.start, ui->selection.place.bar.end, 0.05);
}

static void zoom(rr_ui *ui, double notches) {
    bool on_lanes = rr_rect_holds(ui->lanes.area, ui->screen.x, ui->screen.y);
    rr_zoom(&ui->view, notches, on_lanes ? ui->screen.x : ui->view.width / 2);
}

/* With nothing selected, the arrows pan and scroll. */
static void move(rr_ui *ui, rr_move way) {
    if (ui->selection.active)
        rr_move_selection(&ui->selection, way);
    else if (way == RR_TO_PREVIOUS || way == RR_TO_NEXT)
        rr_pan(&ui->view, way == RR_TO_NEXT ? 0.125 : -0.125);
    else
        ui->lanes.scroll += (int64_t)(way == RR_TO_PARENT ? -1 : 1) * rr_px(&ui->screen, 54);
}

static void save(rr_ui *ui) {
    int64_t from, to;
    if (!ui->saving.save && rr_measure_times(&ui->measure, &from, &to))
        rr_saving_start(&ui->saving, from, to);
}

static void choose_this_thread(rr_ui *ui) {
    const rr_lanes *lanes = &ui->lanes;
    uint32_t track = ui->selection.active ? rr_track_under(ui->selection.place.track) : RR_NO_TRACK;
    size_t lane = 0;
    if (rr_rect_holds(lanes->area, ui->screen.x, ui->screen.y))
        lane = rr_lane_at(lanes, ui->screen.y - lanes->area.y + lanes->scroll);
    if (lane && lane < lanes->all.count) track = lanes->all.items[lane].calls;
    for (size_t i = 0; track >= RR_SAMPLES_OF && i < lanes->all.count; i++) track = lanes->all.items[i].calls;
    if (ui->measure.options.one_thread)
        rr_measure_toggle_thread(&ui->measure, ui->measure.options.thread);
    else if (track < RR_SAMPLES_OF)
        rr_measure_toggle_thread(&ui->measure, ui->trace->tracks.items[track].thread);
}

static void pick_method(rr_ui *ui, uint32_t name) {
    if (!rr_task_done(ui->measure.profile)) return;
    if (ui->measure.profile->estimates.rows)
        rr_find_set(&ui->find, ui->trace->names.items[name].text);
    else
        rr_select_slowest(&ui->selection, ui->measure.profile, name);
}

static void act(rr_ui *ui, rr_action action, int64_t number) {
    switch (action) {
    case RR_DO_PAUSE: rr_toggle_pause(&ui->view); break;
    case RR_DO_GO_LIVE: rr_go_live(&ui->view); break;
    case RR_DO_SHOW_ALL: rr_show_all(&ui->view); break;
    case RR_DO_ZOOM_TO_SELECTION: zoom_to_selection(ui); break;
    case RR_DO_ZOOM: zoom(ui, (double)number); break;
    case RR_DO_PAN: rr_pan(&ui->view, (double)number / 8); break;
    case RR_DO_PAGE: ui->lanes.scroll += number * ui->lanes.area.h * 7 / 8; break;
    case RR_DO_MOVE: move(ui, (rr_move)number); break;
    case RR_DO_SEARCH:
        ui->find.typing = true;
        ui->find.all_selected = false;
        rr_overlay_toggle(&ui->overlay, RR_OVERLAY_NONE);
        break;
    case RR_DO_STEP: rr_find_step(&ui->find, (int)number); break;
    case RR_DO_FOLD: rr_timeline_fold(ui->timeline, ui->timeline->fold ^ (unsigned)number); break;
    case RR_DO_THIN_ROWS: ui->lanes.thin_rows = !ui->lanes.thin_rows; break;
    case RR_DO_THEME:
        ui->screen.theme = ui->screen.theme == &rr_theme_dark ? &rr_theme_light : &rr_theme_dark;
        break;
    case RR_DO_SAVE: save(ui); break;
    case RR_DO_TABLE:
        show_panel(ui, ui->panel_layout.tab == RR_PANEL_RANGE ? RR_PANEL_NONE : RR_PANEL_RANGE);
        break;
    case RR_DO_SLOWEST: rr_select_slowest_of_method(&ui->selection); break;
    case RR_DO_EXPLAIN: rr_toggle_explanation(&ui->selection); break;
    case RR_DO_PANEL: show_panel(ui, (rr_panel_tab)number); break;
    case RR_DO_OVERLAY: rr_overlay_toggle(&ui->overlay, (rr_overlay_page)number); break;
    case RR_DO_BACK: go_back(ui); break;
    case RR_DO_TOGGLE_LANE: rr_lanes_toggle(&ui->lanes, (size_t)number); break;
    case RR_DO_DEEPEN_LANE: rr_lanes_deepen(&ui->lanes, (size_t)number); break;
    case RR_DO_ALL_LANES: rr_lanes_set_all(&ui->lanes, (rr_lane_mode)number); break;
    case RR_DO_SORT: rr_range_panel_sort(&ui->panel.range, (rr_order_by)number); break;
    case RR_DO_PICK_METHOD: pick_method(ui, (uint32_t)number); break;
    case RR_DO_PICK_MATCH:
        if (rr_find_pick(&ui->find, (size_t)number)) rr_select_listed_match(&ui->selection, ui->find.at);
        break;
    case RR_DO_SOURCE: rr_measure_source(&ui->measure, (rr_profile_source)number); break;
    case RR_DO_NEXT_SOURCE: rr_measure_next_source(&ui->measure); break;
    case RR_DO_RUNNING_ONLY: rr_measure_toggle_running(&ui->measure); break;
    case RR_DO_ONE_THREAD: rr_measure_toggle_thread(&ui->measure, (uint32_t)number); break;
    case RR_DO_THIS_THREAD: choose_this_thread(ui); break;
    case RR_DO_WHY: toggle_findings(ui); break;
    case RR_DO_LIGHT_FINDING: rr_units_light(&ui->units, (size_t)number); break;
    case RR_DO_LIST: toggle_list(ui); break;
    case RR_DO_SORT_UNITS:
        if (ui->listing) rr_unit_list_sort(&ui->lasting.list, (rr_unit_order)number);
        break;
    case RR_DO_OPEN_UNIT:
        if (ui->listing && rr_unit_list_choose(&ui->lasting.list, (size_t)number)) open_chosen_unit(ui);
        break;
    case RR_DO_SHOW_CALLER: rr_show_callers_source(&ui->selection, (size_t)number); break;
    case RR_DO_FOCUS_PATH: rr_range_panel_focus(&ui->panel.range, (size_t)number); break;
    default: break;
    }
}

/* False if the key is not for the search box. */
static bool type_into(rr_find *find, uint32_t key) {
    if (key == RR_KEY_BACKSPACE)
        rr_find_erase(find);
    else if (key == RR_KEY_ESCAPE)
        rr_find_set(find, "");
    else if (key >= ' ' && key < RR_KEY_LEFT)
        rr_find_type(find, key);
    else
        return false;
    find->typing = key != RR_KEY_ESCAPE;
    return true;
}

static void on_list_key(rr_ui *ui, uint32_t key) {
    enum { PAGE = 10 };
    rr_unit_list *list = &ui->lasting.list;
    switch (key) {
    case RR_KEY_UP: rr_unit_list_move(list, -1); break;
    case RR_KEY_DOWN: rr_unit_list_move(list, 1); break;
    case RR_KEY_PAGE_UP: rr_unit_list_move(list, -PAGE); break;
    case RR_KEY_PAGE_DOWN: rr_unit_list_move(list, PAGE); break;
    case RR_KEY_HOME: rr_unit_list_move(list, INT32_MIN); break;
    case RR_KEY_END: rr_unit_list_move(list, INT32_MAX); break;
    case RR_KEY_ENTER: open_chosen_unit(ui); break;
    case RR_KEY_ESCAPE: act(ui, ui->overlay.page ? RR_DO_BACK : RR_DO_LIST, 0); break;
    case 'u': act(ui, RR_DO_LIST, 0); break;
    case 'm': act(ui, RR_DO_THEME, 0); break;
    case '?': act(ui, RR_DO_OVERLAY, RR_OVERLAY_HELP); break;
    default: break;
    }
}

static void on_key(rr_ui *ui, const rr_input *input) {
    rr_messages_dismiss(&ui->messages);
    ui->closing |= input->control && (input->key == 'q' || input->key == 'w');
    if (ui->listing) {
        if (!input->control) on_list_key(ui, input->key);
        return;
    }
    if (input->control) {
        if (input->key == 's') act(ui, RR_DO_SAVE, 0);
        if (input->key == 'f') act(ui, RR_DO_SEARCH, 0);
        if (input->key == 'a') ui->find.all_selected = ui->find.typing && ui->find.text.size;
        return;
    }
    if (input->key == RR_KEY_ENTER) act(ui, RR_DO_STEP, input->shift ? -1 : 1);
    if (ui->find.typing && type_into(&ui->find, input->key)) {
        if (ui->panel_layout.tab != RR_PANEL_RANGE && ui->find.search) show_panel(ui, RR_PANEL_MATCHES);
        return;
    }
    if (input->key >= '1' && input->key <= '9') act(ui, RR_DO_LIGHT_FINDING, input->key - '1');
    for (const rr_binding *binding = rr_bindings; binding->key || binding->help; binding++)
        if (binding->key == input->key) act(ui, binding->action, binding->number);
}

static void on_press(rr_ui *ui, bool shift) {
    const rr_draw_list *list = &ui->screen.list;
    rr_messages_dismiss(&ui->messages);
    ui->find.typing = false;
    /* Several inputs can come between frames, and a press must find what the ones before it led to. */
    if (ui->stale && list->width) rr_ui_frame(ui, list->width, list->height, ui->screen.scale);
    rr_mouse_press(&ui->mouse, rr_canvas_hovered(&ui->canvas), shift);
}

void rr_ui_input(rr_ui *ui, const rr_input *input) {
    switch (input->type) {
    case RR_INPUT_MOVE: rr_mouse_move(&ui->mouse, (int)input->x, (int)input->y); break;
    case RR_INPUT_PRESS: on_press(ui, input->shift); break;
    case RR_INPUT_RELEASE: {
        rr_target clicked = rr_mouse_release(&ui->mouse);
        act(ui, clicked.action, clicked.number);
        break;
    }
    case RR_INPUT_WHEEL: rr_mouse_wheel(&ui->mouse, input, ui->overlay.page); break;
    case RR_INPUT_KEY: on_key(ui, input); break;
    case RR_INPUT_CLOSE: ui->closing = true; break;
    default: break;
    }
    ui->stale = true;
}

bool rr_ui_save_all(rr_ui *ui) {
    rr_saving_finish(&ui->saving);
    rr_timeline_refresh(ui->timeline);
    rr_measure_clear(&ui->measure);
    save(ui);
    return ui->saving.save && rr_saving_finish(&ui->saving);
}
