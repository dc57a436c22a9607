#include "ui/model/units.h"

#include "analysis/describe.h"

void rr_units_find(rr_units *units) {
    if (units->found &&
        (!rr_task_done(units->found) || units->found->task.trace.records == units->trace->records))
        return;
    rr_units_close(units);
    rr_task_free(units->found);
    units->found = rr_units_of_trace_start(units->trace, units->wake);
}

void rr_units_open_saved(rr_units *units) {
    const rr_trace *trace = units->trace;
    if (trace->recording || trace->processes.count != 1 ||
        !rr_bytes_equal(rr_describe_text(trace->processes.items[0].details, "mode"), rr_bytes_of("flight")))
        return;
    rr_units_find(units);
    units->wants = RR_WANTS_SAVED_UNIT;
}

void rr_units_open(rr_units *units, uint32_t track, int64_t time) {
    rr_units_close(units);
    if (!units->found) rr_units_find(units);
    units->wants = RR_WANTS_UNIT;
    units->wanted_track = track;
    units->wanted_time = time;
    units->beside = true;
}

void rr_units_close(rr_units *units) {
    if (units->open) rr_lanes_focus(units->lanes, RR_NO_TRACK);
    units->open = NULL;
    units->lit = NULL;
    units->beside = false;
    units->wants = RR_WANTS_NO_UNIT;
}

void rr_units_light(rr_units *units, size_t finding) {
    if (!units->open || finding >= units->open->findings.count) return;
    const rr_finding *chosen = &units->open->findings.items[finding];
    units->lit = units->lit == chosen ? NULL : chosen;
    if (!units->lit || chosen->periods.count == 0) return;
    int64_t from = rr_time_at(units->view, 0), to = rr_time_at(units->view, units->view->width);
    for (size_t i = 0; i < chosen->periods.count; i++)
        if (chosen->periods.items[i].end > from && chosen->periods.items[i].start < to) return;
    rr_frame_times(units->view, units->open->start, units->open->end, 0.01);
}

/* They come slowest first. */
static const rr_why_unit *wanted_unit(const rr_units *units) {
    const rr_found_unit *all = units->found->units.items;
    size_t count = units->found->units.count;
    if (units->wants == RR_WANTS_SAVED_UNIT)
        return count == 1 && strcmp(all->unit.kind, "run") != 0 ? &all->unit : NULL;
    for (size_t i = 0; i < count; i++)
        if (all[i].unit.track == units->wanted_track && all[i].unit.start <= units->wanted_time &&
            units->wanted_time <= all[i].unit.end)
            return &all[i].unit;
    return count ? &all->unit : NULL;
}

void rr_units_update(rr_units *units) {
    if (!units->wants || !rr_task_done(units->found)) return;
    const rr_why_unit *unit = units->open = wanted_unit(units);
    bool asked = units->wants == RR_WANTS_UNIT;
    units->wants = RR_WANTS_NO_UNIT;
    if (!unit) return;
    units->beside = true;
    rr_lanes_focus(units->lanes, unit->track);
    if (asked || !units->view->moved) rr_frame_times(units->view, unit->start, unit->end, 0.01);
    rr_measure_choose_thread(units->measure, units->trace->tracks.items[unit->track].thread);
}

void rr_units_free(rr_units *units) {
    rr_task_free(units->found);
}
