#include "ui/model/selection.h"

static void stop_explaining(rr_selection *selection) {
    rr_task_free(selection->explain);
    selection->explain = NULL;
}

bool rr_can_explain(const rr_selection *selection) {
    return selection->active &&
           (rr_is_sampled(selection->place.track) ||
            rr_kind_is_work(selection->timeline->trace->names.items[selection->place.bar.name].kind));
}

static void start_explaining(rr_selection *selection) {
    if (rr_can_explain(selection))
        selection->explain = rr_explain_start(selection->timeline->trace, &selection->place, selection->wake);
}

void rr_toggle_explanation(rr_selection *selection) {
    selection->explain ? stop_explaining(selection) : start_explaining(selection);
    if (selection->explain) rr_panel_show(selection->panel, RR_PANEL_SPAN);
}

static void refresh_totals(rr_selection *selection) {
    if (selection->totals && (!rr_task_done(selection->totals) ||
                              selection->totals->task.trace.records == selection->timeline->trace->records))
        return;
    rr_task_free(selection->totals);
    selection->totals = rr_range_profile_start(selection->timeline, 0, selection->timeline->trace->duration,
                                               (rr_profile_options){0}, selection->wake);
}

void rr_select(rr_selection *selection, const rr_place *place) {
    rr_task_free(selection->inspection);
    selection->inspection = NULL;
    selection->active = place != NULL;
    bool explaining = selection->explain && place && place->bar.name == selection->place.bar.name;
    stop_explaining(selection);
    selection->wants_slowest = false;
    if (!place) {
        rr_panel_hide(selection->panel, RR_PANEL_SPAN);
        return;
    }
    rr_stop_following(selection->view);
    selection->place = *place;
    rr_panel_show(selection->panel, RR_PANEL_SPAN);
    selection->changes++;
    selection->inspection = rr_inspect_start(selection->timeline->trace, place, selection->wake);
    rr_read_source(&selection->source, selection->timeline->trace, place->process, place->bar.name);
    selection->wants_source = !*selection->timeline->trace->names.items[place->bar.name].path;
    refresh_totals(selection);
    if (explaining) start_explaining(selection);
}

/* Selects a span and moves the view as little as shows it well. */
static void go_to(rr_selection *selection, const rr_place *place, bool zoom) {
    rr_viewport *view = selection->view;
    const rr_bar *bar = &place->bar;
    rr_select(selection, place);
    double length = (double)(bar->end - bar->start), middle = (double)bar->start + length / 2;
    if (length > 0 && (zoom || length < view->span / 200))
        rr_frame_times(view, bar->start, bar->end, zoom ? 0.15 : 4);
    else if ((double)bar->end < view->from + view->span / 50 ||
             (double)bar->start > view->from + view->span * 49 / 50)
        rr_set_view(view, length < view->span ? middle - view->span / 2 : (double)bar->start - view->span / 8,
                    view->span);
}

static bool refolded(const rr_selection *selection) {
    return selection->restarts != selection->timeline->restarts;
}

void rr_move_selection(rr_selection *selection, rr_move way) {
    rr_place place = selection->place;
    if (!refolded(selection) && rr_navigate(selection->timeline, &place, way))
        go_to(selection, &place, false);
}

void rr_select_match(rr_selection *selection, rr_match match, bool zoom) {
    selection->pending.set = true;
    selection->pending.match = match;
    selection->pending.zoom = zoom;
    selection->pending.keep_tab = false;
}

void rr_select_listed_match(rr_selection *selection, rr_match match) {
    rr_select_match(selection, match, false);
    selection->pending.keep_tab = true;
}

void rr_select_slowest(rr_selection *selection, const rr_range_profile *profile, uint32_t name) {
    if (name >= profile->stats.names.count || !profile->stats.names.items[name].durations.count) return;
    const rr_name_stats *stats = &profile->stats.names.items[name];
    rr_select_match(selection,
                    (rr_match){.start = stats->slowest_start, .track = stats->slowest_track, .name = name},
                    true);
}

void rr_select_slowest_of_method(rr_selection *selection) {
    selection->wants_slowest = selection->active;
}

/* Folding changes every depth, so the span is found again once the timeline is back. */
static void after_folding(rr_selection *selection) {
    rr_place *selected = &selection->place;
    selection->restarts = selection->timeline->restarts;
    if (selection->active && selected->track != RR_WHOLE_PROCESS &&
        !rr_locate(selection->timeline, selected->track, selected->bar.start, selected->bar.name, selected))
        rr_select(selection, NULL);
}

static void select_pending(rr_selection *selection) {
    const rr_match *match = &selection->pending.match;
    rr_place place;
    /* A sample stands for the time before it. */
    int64_t time = match->start - rr_is_sampled(match->track);
    bool found = rr_locate(selection->timeline, match->track, time, match->name, &place);
    if (selection->timeline->fold &&
        !(found && (place.bar.start == match->start || rr_is_sampled(match->track)))) {
        rr_timeline_fold(selection->timeline, 0);
        return;
    }
    selection->pending.set = false;
    rr_panel_tab tab = selection->panel->tab;
    if (found) go_to(selection, &place, selection->pending.zoom);
    if (selection->pending.keep_tab) rr_panel_show(selection->panel, tab);
    if (!found && match->start >= selection->timeline->begin)
        rr_set_view(selection->view, (double)match->start - selection->view->span / 2, selection->view->span);
}

void rr_show_callers_source(rr_selection *selection, size_t caller) {
    if (rr_task_done(selection->inspection) && caller < selection->inspection->callers.count)
        rr_read_source(&selection->source, selection->timeline->trace, selection->place.process,
                       selection->inspection->callers.items[caller]);
}

/* A query or a C method has no source, so it shows the nearest line of the user's that led to it. */
static void find_source(rr_selection *selection) {
    const rr_trace *trace = selection->timeline->trace;
    selection->wants_source = false;
    for (size_t i = 0; i < selection->inspection->callers.count; i++) {
        uint32_t caller = selection->inspection->callers.items[i];
        if (trace->names.items[caller].kind != RR_KIND_FRAME || !rr_is_own(&selection->own, trace, caller))
            continue;
        rr_show_callers_source(selection, i);
        return;
    }
}

void rr_update_selection(rr_selection *selection) {
    if (selection->wants_source && rr_task_done(selection->inspection)) find_source(selection);
    if (selection->wants_slowest && rr_task_done(selection->totals)) {
        selection->wants_slowest = false;
        rr_select_slowest(selection, selection->totals, selection->place.bar.name);
    }
    if (refolded(selection) && !rr_timeline_behind(selection->timeline)) after_folding(selection);
    if (selection->pending.set && !rr_timeline_behind(selection->timeline)) select_pending(selection);
}

void rr_selection_free(rr_selection *selection) {
    rr_task_free(selection->inspection);
    rr_task_free(selection->totals);
    rr_task_free(selection->explain);
    rr_own_code_free(selection->own);
    rr_buffer_free(&selection->source.text);
}
