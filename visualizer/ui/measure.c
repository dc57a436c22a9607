#include "ui/measure.h"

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

void rr_toggle_table(rr_ui *ui) {
    int64_t from = ui->measuring ? ui->range_from : 0,
            to = ui->measuring ? ui->range_to : ui->trace->duration;
    if (ui->panel == RR_PANEL_RANGE)
        ui->panel = RR_PANEL_NONE;
    else if (ui->profile && ui->profile->range.from == from && ui->profile->range.to == to)
        ui->panel = RR_PANEL_RANGE;
    else
        rr_measure(ui, from, to);
}

void rr_start_saving(rr_ui *ui) {
    if (ui->save) return;
    int64_t first = ui->trace->forgotten ? ui->timeline->begin : 0;
    ui->save = rr_save_start(ui->timeline, ui->measuring ? RR_MAX(ui->range_from, first) : first,
                             ui->measuring ? ui->range_to : ui->trace->duration, ui->save_folder, ui->wake);
}

void rr_measure_again(rr_ui *ui) {
    if (ui->profile) start_profile(ui, ui->profile->range.from, ui->profile->range.to);
}

void rr_take_save(rr_ui *ui) {
    if (!rr_task_done(ui->save)) return;
    ui->save->saved ? rr_ui_say(ui, "Saved %s", ui->save->path)
                    : rr_ui_say(ui, "%s", ui->save->error.message);
    rr_task_free(ui->save);
    ui->save = NULL;
}
