/* The frame of the panel below the lanes: its edge, tabs and heading. */
#include "ui/parts.h"
#include "ui/style.h"
#include "ui/viewport.h"
#include "ui/widgets.h"

/* Returns where the tabs end. */
static int draw_tabs(rr_ui *ui, int x, int middle) {
    if (!ui->selecting || !ui->profile) return x;
    x = rr_button(ui, x, middle, "Span", ui->panel == RR_PANEL_SPAN, RR_DO_PANEL, RR_PANEL_SPAN);
    return rr_button(ui, x, middle, "Methods", ui->panel == RR_PANEL_RANGE, RR_DO_PANEL, RR_PANEL_RANGE) +
           rr_px(ui, 8);
}

void rr_draw_panel(rr_ui *ui, rr_rect rect) {
    int margin = rr_px(ui, 12), head = rr_px(ui, 34), middle = rect.y + head / 2 + 1;
    rr_rect before = rr_clip(ui, rect);
    rr_fill(ui, rect, ui->theme->chrome);
    bool pointed = rr_add_target(ui, (rr_rect){0, rect.y, rect.w, rr_px(ui, 6)}, RR_AT_PANEL_EDGE, 0);
    rr_fill(ui, (rr_rect){0, rect.y, rect.w, rr_px(ui, 2)}, pointed ? ui->theme->accent : ui->theme->line);
    int x = draw_tabs(ui, margin, middle), right = rect.w - rr_px(ui, 4) - rr_button_width(ui, "Close");
    rr_button(ui, right, middle, "Close", false, RR_DO_PANEL, RR_PANEL_NONE);
    ui->text.size = 0;
    if (ui->panel == RR_PANEL_SPAN) {
        rr_describe_name(ui, &ui->text, ui->selected.bar.name);
    } else {
        const rr_range *range = &ui->profile->range;
        int64_t length = range->to - range->from;
        rr_buffer_printf(&ui->text, "%s", rr_text_duration(length).text);
        if (range->from == 0 && range->to >= ui->profile->task.trace.duration)
            rr_buffer_string(&ui->text, ", the whole trace");
        else
            rr_buffer_printf(&ui->text, " from %s", rr_text_time(range->from, length / 100 + 1).text);
    }
    rr_print_fitted(ui, (rr_rect){x, rect.y + 1, right - x - margin, head}, RR_FONT_BOLD, ui->theme->text,
                    rr_buffer_bytes(&ui->text), false);
    rr_rect body = {margin, rect.y + head, rect.w - 2 * margin, rect.h - head - margin / 2};
    (ui->panel == RR_PANEL_SPAN ? rr_draw_span_panel : rr_draw_range_panel)(ui, body);
    ui->list.clip = before;
}
