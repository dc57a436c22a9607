#include "ui/selection.h"

#include "ui/facts.h"
#include "ui/measure.h"
#include "ui/viewport.h"

static void stop_explaining(rr_ui *ui) {
    rr_task_free(ui->reasons);
    ui->reasons = NULL;
}

void rr_toggle_explanation(rr_ui *ui) {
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
    ui->totals = rr_range_profile_start(ui->timeline, 0, ui->trace->duration, false, ui->wake);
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
        rr_frame_times(ui, bar->start, bar->end, zoom ? 0.15 : 4);
    else if ((double)bar->end < ui->from + ui->span / 50 ||
             (double)bar->start > ui->from + ui->span * 49 / 50)
        rr_set_view(ui, length < ui->span ? middle - ui->span / 2 : (double)bar->start - ui->span / 8,
                    ui->span);
}

void rr_move_selection(rr_ui *ui, rr_move way) {
    rr_place place = ui->selected;
    if (ui->selecting) {
        if (!ui->refolded && rr_navigate(ui->timeline, &place, way)) go_to(ui, &place, false);
    } else if (way == RR_TO_PREVIOUS || way == RR_TO_NEXT) {
        rr_set_view(ui, ui->from + (way == RR_TO_NEXT ? 1 : -1) * ui->span / 8, ui->span);
    } else {
        ui->scroll += (int64_t)(way == RR_TO_PARENT ? -1 : 1) * rr_px(ui, 54);
    }
}

void rr_aim_at(rr_ui *ui, rr_match match, bool zoom) {
    ui->goal.set = true;
    ui->goal.match = match;
    ui->goal.zoom = zoom;
}

void rr_aim_at_slowest(rr_ui *ui, const rr_range_profile *profile, uint32_t name) {
    if (name >= profile->stats.names.count || !profile->stats.names.items[name].durations.count) return;
    const rr_name_stats *stats = &profile->stats.names.items[name];
    rr_aim_at(ui, (rr_match){.start = stats->slowest_start, .track = stats->slowest_track, .name = name},
              true);
}

void rr_set_fold(rr_ui *ui, unsigned fold) {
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
    rr_measure_again(ui);
}

static void reach_goal(rr_ui *ui) {
    const rr_match *match = &ui->goal.match;
    rr_place place;
    bool found = rr_locate(ui->timeline, match->track, match->start, match->name, &place);
    if (ui->timeline->fold && !(found && place.bar.start == match->start)) {
        rr_set_fold(ui, 0);
        return;
    }
    ui->goal.set = false;
    if (found) go_to(ui, &place, ui->goal.zoom);
    if (!found && match->start >= ui->timeline->begin)
        rr_set_view(ui, (double)match->start - ui->span / 2, ui->span);
}

void rr_update_selection(rr_ui *ui) {
    if (ui->owes_slowest && rr_task_done(ui->totals)) {
        ui->owes_slowest = false;
        rr_aim_at_slowest(ui, ui->totals, ui->selected.bar.name);
    }
    if (ui->refolded && !rr_timeline_behind(ui->timeline)) after_folding(ui);
    if (ui->goal.set && !rr_timeline_behind(ui->timeline)) reach_goal(ui);
}
