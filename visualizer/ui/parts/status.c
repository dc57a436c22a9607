#include "ui/parts/status.h"

#include <stdio.h>

#include "ui/parts/legend.h"
#include "ui/parts/overlay.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

/* Returns where it starts. */
static int draw_work(rr_screen *screen, const rr_status_bar *status, rr_rect rect, int right) {
    const rr_trace *trace = status->timeline->trace;
    const rr_task *tasks[] = {(rr_task *)status->saving->save, (rr_task *)status->find->search};
    rect.w = rr_px(screen, 190);
    rect.x = right - rect.w;
    if (rr_timeline_behind(status->timeline) && !trace->recording) {
        rr_draw_progress(screen, rect, "Reading",
                         (double)(status->timeline->taken - trace->forgotten) / (double)trace->chunks.count);
        return rect.x;
    }
    for (size_t i = 0; i < RR_COUNT(tasks); i++) {
        if (!tasks[i] || rr_task_done(tasks[i])) continue;
        rr_draw_progress(screen, rect, tasks[i]->doing, atomic_load(&tasks[i]->progress));
        return rect.x;
    }
    return right;
}

void rr_draw_status(rr_screen *screen, const rr_status_bar *status, rr_rect rect) {
    rr_fill(screen, rect, screen->theme->chrome);
    rr_fill(screen, (rr_rect){0, rect.y, rect.w, 1}, screen->theme->line);
    int margin = rr_px(screen, 12), right = rect.w - rr_px(screen, 4), middle = rect.y + rect.h / 2 + 1;
    size_t warnings = status->messages->warnings.count, notes = status->messages->notes.ends.count,
           count = warnings ? warnings : notes;
    if (count) {
        char label[48];
        snprintf(label, sizeof label, "%zu %s%s", count, warnings ? "warning" : "note",
                 count == 1 ? "" : "s");
        right -= rr_button_width(screen, label);
        rr_button(screen, right, middle, label, warnings, RR_DO_OVERLAY, RR_OVERLAY_NOTES);
    }
    right = draw_work(screen, status, rect, right) - margin;
    rr_rect rest = {margin, rect.y + 1, right - margin, rect.h}, before = rr_clip(screen, rest);
    if (status->messages->line[0]) {
        rr_print_fitted(screen, rest, RR_FONT_PLAIN, screen->theme->text,
                        rr_safe(screen, rr_bytes_of(status->messages->line)), false);
    } else {
        rr_draw_short_legend(screen, status->styles, margin, middle, right);
    }
    screen->list.clip = before;
}
