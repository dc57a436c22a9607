#include "ui/measure.h"

static void start_profile(rr_ui *ui, int64_t from, int64_t to) {
    rr_task_free(ui->profile);
    ui->profile = rr_range_profile_start(ui->timeline, from, to, true, ui->wake);
    ui->sorted = false;
    ui->focus = 0;
    ui->column_scroll[RR_IN_TABLE] = ui->column_scroll[RR_IN_FLAME] = 0;
}

/* False, and says so, if none of it is left. */
static bool chosen_times(rr_ui *ui, int64_t *from, int64_t *to) {
    int64_t first = ui->trace->forgotten ? ui->timeline->begin : 0;
    *from = ui->measuring ? RR_MAX(ui->range_from, first) : first;
    *to = ui->measuring ? ui->range_to : RR_MAX(ui->edge, ui->trace->duration);
    if (*from > *to) rr_ui_say(ui, "That range is no longer kept.");
    return *from <= *to;
}

void rr_measure(rr_ui *ui) {
    int64_t from, to;
    if (!chosen_times(ui, &from, &to)) return;
    if (!ui->profile || ui->profile->range.from != from || ui->profile->range.to != to)
        start_profile(ui, from, to);
    ui->panel = RR_PANEL_RANGE;
}

void rr_stop_measuring(rr_ui *ui) {
    if (ui->panel == RR_PANEL_RANGE) ui->panel = RR_PANEL_NONE;
    if (!ui->measuring) return;
    ui->measuring = false;
    rr_task_free(ui->profile);
    ui->profile = NULL;
}

void rr_measure_again(rr_ui *ui) {
    if (ui->profile) start_profile(ui, ui->profile->range.from, ui->profile->range.to);
}

void rr_start_saving(rr_ui *ui) {
    int64_t from, to;
    if (!ui->save && chosen_times(ui, &from, &to))
        ui->save = rr_save_start(ui->timeline, from, to, ui->save_folder, ui->wake);
}

void rr_take_save(rr_ui *ui) {
    if (!rr_task_done(ui->save)) return;
    if (ui->save->saved) {
        rr_ui_say(ui, "Saved %s", ui->save->path);
    } else {
        rr_ui_say(ui, "%s", ui->save->error.message);
        ui->closing = false;
    }
    rr_task_free(ui->save);
    ui->save = NULL;
}
