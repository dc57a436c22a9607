/* Every change of state that a key or a click can ask for, and the starting and finishing of tasks. */
#include "ui/state.h"

enum { NARROWEST_VIEW = 100 }; /* ns */

static double whole_span(const rr_ui *ui) {
    return fmax((double)(ui->edge - ui->timeline->begin), NARROWEST_VIEW);
}

void rr_set_view(rr_ui *ui, double from, double span) {
    double widest = fmax(whole_span(ui) * 1.25, ui->span);
    ui->span = fmax(fmin(span, widest), NARROWEST_VIEW);
    ui->from =
        fmax(fmin(from, (double)ui->edge - ui->span / 8), (double)ui->timeline->begin - ui->span * 7 / 8);
    ui->following = false;
    ui->moved = true;
}

/* A live view keeps following, about its right edge. */
void rr_zoom(rr_ui *ui, double notches, int x) {
    bool following = ui->following;
    double share = (double)x / RR_MAX(ui->lanes_area.w, 1), fixed = ui->from + share * ui->span;
    rr_set_view(ui, ui->from, ui->span * pow(0.75, notches));
    rr_set_view(ui, fixed - share * ui->span, ui->span);
    ui->following = following;
    ui->moved = !following;
}

static void frame_times(rr_ui *ui, int64_t from, int64_t to, double margin) {
    double span = fmax((double)(to - from) * (1 + 2 * margin), NARROWEST_VIEW);
    span = fmin(span, whole_span(ui) * 1.02);
    rr_set_view(ui, ((double)from + (double)to - span) / 2, span);
}

static void stop_explaining(rr_ui *ui) {
    rr_task_free(ui->reasons);
    ui->reasons = NULL;
}

static void toggle_explanation(rr_ui *ui) {
    if (ui->reasons || !ui->selecting) {
        stop_explaining(ui);
        return;
    }
    ui->reasons = rr_reasons_start(ui->trace, ui->selected.bar.name, ui->wake);
    ui->owes_slowest = true;
    ui->panel = RR_PANEL_SPAN;
}

static void refresh_totals(rr_ui *ui) {
    if (ui->totals && (!rr_task_done(ui->totals) || ui->totals->task.trace.records == ui->trace->records))
        return;
    rr_task_free(ui->totals);
    ui->totals = rr_profile_start(ui->timeline, 0, RR_MAX_TIME, false, ui->wake);
}

void rr_select(rr_ui *ui, const rr_place *place) {
    rr_task_free(ui->inspection);
    ui->inspection = NULL;
    ui->selecting = place != NULL;
    if (ui->reasons && (!place || place->bar.name != ui->reasons->name)) stop_explaining(ui);
    ui->owes_slowest = false;
    if (!place) {
        if (ui->panel == RR_PANEL_SPAN) ui->panel = RR_PANEL_NONE;
        return;
    }
    rr_set_view(ui, ui->from, ui->span);
    ui->selected = *place;
    ui->panel = RR_PANEL_SPAN;
    ui->column_scroll[RR_IN_FACTS] = ui->column_scroll[RR_IN_CALLERS] = ui->column_scroll[RR_IN_SOURCE] = 0;
    ui->inspection = rr_inspect_start(ui->trace, place, ui->wake);
    ui->owes_reveal = true;
    rr_read_source(ui);
    refresh_totals(ui);
}

/* Selects a span and moves the view as little as shows it well. */
static void go_to(rr_ui *ui, const rr_place *place, bool zoom) {
    const rr_bar *bar = &place->bar;
    rr_select(ui, place);
    double length = (double)(bar->end - bar->start), middle = (double)bar->start + length / 2;
    if (length > 0 && (zoom || length < ui->span / 200))
        frame_times(ui, bar->start, bar->end, zoom ? 0.15 : 4);
    else if ((double)bar->end < ui->from + ui->span / 50 ||
             (double)bar->start > ui->from + ui->span * 49 / 50)
        rr_set_view(ui, length < ui->span ? middle - ui->span / 2 : (double)bar->start - ui->span / 8,
                    ui->span);
}

static void start_profile(rr_ui *ui, int64_t from, int64_t to) {
    rr_task_free(ui->profile);
    ui->profile = rr_profile_start(ui->timeline, from, to, true, ui->wake);
    ui->sorted = false;
    ui->focus = 0;
    ui->column_scroll[RR_IN_TABLE] = ui->column_scroll[RR_IN_FLAME] = 0;
}

void rr_measure(rr_ui *ui, int64_t from, int64_t to) {
    start_profile(ui, from, to);
    ui->panel = RR_PANEL_RANGE;
}

static void toggle_table(rr_ui *ui) {
    int64_t from = ui->measuring ? ui->range_from : 0,
            to = ui->measuring ? ui->range_to : ui->trace->duration;
    if (ui->panel == RR_PANEL_RANGE)
        ui->panel = RR_PANEL_NONE;
    else if (ui->profile && ui->profile->range.from == from && ui->profile->range.to == to)
        ui->panel = RR_PANEL_RANGE;
    else
        rr_measure(ui, from, to);
}

static void start_search(rr_ui *ui) {
    rr_task_free(ui->search);
    ui->search = ui->find.text.size
                     ? rr_search_start(ui->trace, rr_buffer_terminated(&ui->find.text), ui->wake)
                     : NULL;
}

void rr_search_changed(rr_ui *ui) {
    start_search(ui);
    ui->find.owed = 0;
    ui->find.number = 0;
    rr_styles_reset(ui);
}

static void aim_at(rr_ui *ui, rr_match match, bool zoom) {
    ui->goal.set = true;
    ui->goal.match = match;
    ui->goal.zoom = zoom;
}

static void aim_at_slowest(rr_ui *ui, const rr_profile *profile, uint32_t name) {
    if (name >= profile->stats.names.count || !profile->stats.names.items[name].durations.count) return;
    const rr_name_stats *stats = &profile->stats.names.items[name];
    aim_at(ui, (rr_match){.start = stats->slowest_start, .track = stats->slowest_track, .name = name}, true);
}

static void take_step(rr_ui *ui) {
    bool forward = ui->find.owed > 0;
    ui->find.owed -= forward ? 1 : -1;
    if (!ui->find.number)
        ui->find.at = (rr_match){.start = forward ? (int64_t)ui->from - 1 : rr_time_at(ui, ui->lanes_area.w)};
    ui->find.number = rr_search_step(ui->search, &ui->find.at, forward);
    if (ui->find.number) aim_at(ui, ui->find.at, false);
}

static void set_fold(rr_ui *ui, unsigned fold) {
    rr_timeline_fold(ui->timeline, fold);
    ui->peaks_taken = 0;
    ui->holders.wait = (rr_place){0};
    ui->refolded = true;
}

/* Folding changes every depth, so what depends on depths is found again once the timeline is back. */
static void after_folding(rr_ui *ui) {
    rr_place *selected = &ui->selected;
    ui->refolded = false;
    if (ui->selecting && selected->track != RR_WHOLE_PROCESS &&
        !rr_locate(ui->timeline, selected->track, selected->bar.start, selected->bar.name, selected))
        rr_select(ui, NULL);
    if (ui->profile) start_profile(ui, ui->profile->range.from, ui->profile->range.to);
}

static void reach_goal(rr_ui *ui) {
    const rr_match *match = &ui->goal.match;
    rr_place place;
    bool found = rr_locate(ui->timeline, match->track, match->start, match->name, &place);
    if (ui->timeline->fold && !(found && place.bar.start == match->start)) {
        set_fold(ui, 0);
        return;
    }
    ui->goal.set = false;
    if (found) go_to(ui, &place, ui->goal.zoom);
    if (!found && match->start >= ui->timeline->begin)
        rr_set_view(ui, (double)match->start - ui->span / 2, ui->span);
}

/* Damage is found only when a chunk is read. */
static void report_damage(rr_ui *ui, rr_error *problem) {
    bool known = !problem->message[0];
    for (size_t i = 0; i < ui->trace->warnings.count; i++)
        known |= strcmp(ui->trace->warnings.items[i], problem->message) == 0;
    if (!known) {
        rr_timeline_warn(ui->timeline, problem->message);
        rr_ui_say(ui, "%s", problem->message);
    }
    problem->message[0] = '\0';
}

void rr_take_results(rr_ui *ui) {
    rr_task *tasks[] = {(rr_task *)ui->search, (rr_task *)ui->totals, (rr_task *)ui->profile,
                        (rr_task *)ui->save};
    report_damage(ui, &ui->timeline->problem);
    for (size_t i = 0; i < RR_COUNT(tasks); i++)
        if (rr_task_done(tasks[i]) && tasks[i]->trace.forgotten == ui->trace->forgotten)
            report_damage(ui, &tasks[i]->problem);
    if (rr_task_done(ui->save)) {
        ui->save->saved ? rr_ui_say(ui, "Saved %s", ui->save->path)
                        : rr_ui_say(ui, "%s", ui->save->error.message);
        rr_task_free(ui->save);
        ui->save = NULL;
    }
    while (ui->find.owed && rr_task_done(ui->search)) take_step(ui);
    if (ui->owes_slowest && rr_task_done(ui->totals)) {
        ui->owes_slowest = false;
        aim_at_slowest(ui, ui->totals, ui->selected.bar.name);
    }
    if (ui->refolded && !rr_timeline_behind(ui->timeline)) after_folding(ui);
    if (ui->goal.set && !rr_timeline_behind(ui->timeline)) reach_goal(ui);
}

static void step(rr_ui *ui, int direction) {
    ui->find.typing = false;
    if (!ui->search) return;
    ui->find.owed += direction;
    /* A trace that has grown is searched again when stepping starts, and when it runs off the end. */
    bool at_end = rr_task_done(ui->search) && (ui->find.number == 0 || ui->find.number == ui->search->count);
    if (at_end && ui->search->task.trace.records != ui->trace->records) start_search(ui);
}

static void move(rr_ui *ui, rr_move way) {
    rr_place place = ui->selected;
    if (ui->selecting) {
        if (!ui->refolded && rr_navigate(ui->timeline, &place, way)) go_to(ui, &place, false);
    } else if (way == RR_TO_PREVIOUS || way == RR_TO_NEXT) {
        rr_set_view(ui, ui->from + (way == RR_TO_NEXT ? 1 : -1) * ui->span / 8, ui->span);
    } else {
        ui->scroll += (int64_t)(way == RR_TO_PARENT ? -1 : 1) * rr_px(ui, 54);
    }
}

static void go_back(rr_ui *ui) {
    if (ui->overlay) {
        ui->overlay = RR_OVERLAY_NONE;
    } else if (ui->selecting && ui->panel != RR_PANEL_RANGE) {
        rr_select(ui, NULL);
    } else if (ui->panel || ui->measuring) {
        ui->panel = RR_PANEL_NONE;
        ui->measuring = false;
    } else {
        ui->find.text.size = 0;
        rr_search_changed(ui);
    }
}

static void go_live(rr_ui *ui) {
    rr_set_view(ui, (double)ui->edge - ui->span * 0.98, ui->span);
    ui->following = ui->trace->recording;
    ui->moved = !ui->following;
}

static void zoom_to_selection(rr_ui *ui) {
    if (ui->measuring && (ui->panel != RR_PANEL_SPAN || !ui->selecting))
        frame_times(ui, ui->range_from, ui->range_to, 0.02);
    else if (ui->selecting)
        frame_times(ui, ui->selected.bar.start, ui->selected.bar.end, 0.05);
}

static void save(rr_ui *ui) {
    if (ui->save) return;
    int64_t first = ui->trace->forgotten ? ui->timeline->begin : 0;
    ui->save = rr_save_start(ui->timeline, ui->measuring ? RR_MAX(ui->range_from, first) : first,
                             ui->measuring ? ui->range_to : ui->trace->duration, ui->save_folder, ui->wake);
}

static void act_on_view(rr_ui *ui, rr_action action, int64_t number) {
    switch (action) {
    case RR_DO_PAUSE:
        ui->following ? rr_set_view(ui, ui->from, ui->span) : ui->trace->recording ? go_live(ui) : (void)0;
        break;
    case RR_DO_GO_LIVE: go_live(ui); break;
    case RR_DO_SHOW_ALL: ui->following = ui->moved = false; break;
    case RR_DO_ZOOM_TO_SELECTION: zoom_to_selection(ui); break;
    case RR_DO_ZOOM:
        rr_zoom(ui, (double)number,
                rr_rect_holds(ui->lanes_area, ui->x, ui->y) ? ui->x : ui->lanes_area.w / 2);
        break;
    case RR_DO_PAN: rr_set_view(ui, ui->from + (double)number * ui->span / 8, ui->span); break;
    case RR_DO_PAGE: ui->scroll += number * ui->lanes_area.h * 7 / 8; break;
    case RR_DO_FOLD: set_fold(ui, ui->timeline->fold ^ (unsigned)number); break;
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
    case RR_DO_MOVE: move(ui, (rr_move)number); break;
    case RR_DO_SEARCH:
        ui->find.typing = true;
        ui->overlay = RR_OVERLAY_NONE;
        break;
    case RR_DO_STEP: step(ui, (int)number); break;
    case RR_DO_SAVE: save(ui); break;
    case RR_DO_TABLE: toggle_table(ui); break;
    case RR_DO_SLOWEST: ui->owes_slowest = ui->selecting; break;
    case RR_DO_EXPLAIN: toggle_explanation(ui); break;
    case RR_DO_PANEL: ui->panel = (rr_panel)number; break;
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
        if (rr_task_done(ui->profile)) aim_at_slowest(ui, ui->profile, (uint32_t)number);
        break;
    case RR_DO_FOCUS_PATH:
        if (rr_task_done(ui->profile) && (size_t)number < ui->profile->paths.count)
            ui->focus = (uint32_t)number;
        ui->column_scroll[RR_IN_FLAME] = 0;
        break;
    default: act_on_view(ui, action, number);
    }
}
