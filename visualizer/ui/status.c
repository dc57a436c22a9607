/* The bottom line: the legend of what is in view, work in progress, and anything that the user must be told.
 */
#include <stdio.h>

#include "ui/legend.h"
#include "ui/parts.h"
#include "ui/widgets.h"

/* Returns where it starts. */
static int draw_work(rr_ui *ui, rr_rect rect, int right) {
    const rr_task *tasks[] = {(rr_task *)ui->save, (rr_task *)ui->search};
    rect.w = rr_px(ui, 190);
    rect.x = right - rect.w;
    if (rr_timeline_behind(ui->timeline) && !ui->trace->recording) {
        rr_draw_progress(ui, rect, "Reading",
                         (double)(ui->timeline->taken - ui->trace->forgotten) /
                             (double)ui->trace->chunks.count);
        return rect.x;
    }
    for (size_t i = 0; i < RR_COUNT(tasks); i++) {
        if (!tasks[i] || rr_task_done(tasks[i])) continue;
        rr_draw_progress(ui, rect, tasks[i]->doing, atomic_load(&tasks[i]->progress));
        return rect.x;
    }
    return right;
}

void rr_draw_status(rr_ui *ui, rr_rect rect) {
    rr_fill(ui, rect, ui->theme->chrome);
    rr_fill(ui, (rr_rect){0, rect.y, rect.w, 1}, ui->theme->line);
    int margin = rr_px(ui, 12), right = rect.w - rr_px(ui, 4), middle = rect.y + rect.h / 2 + 1;
    size_t warnings = ui->trace->warnings.count, notes = ui->notes.ends.count,
           count = warnings ? warnings : notes;
    if (count) {
        char label[48];
        snprintf(label, sizeof label, "%zu %s%s", count, warnings ? "warning" : "note",
                 count == 1 ? "" : "s");
        right -= rr_button_width(ui, label);
        rr_button(ui, right, middle, label, warnings, RR_DO_OVERLAY, RR_OVERLAY_NOTES);
    }
    right = draw_work(ui, rect, right) - margin;
    rr_rect rest = {margin, rect.y + 1, right - margin, rect.h}, before = rr_clip(ui, rest);
    if (ui->message[0]) {
        rr_print_fitted(ui, rest, RR_FONT_PLAIN, ui->theme->text, rr_safe(ui, rr_bytes_of(ui->message)),
                        false);
    } else {
        rr_draw_short_legend(ui, margin, middle, right);
    }
    ui->list.clip = before;
}
