/* The time axis, and the range that is measured on it. */
#include "ui/parts.h"
#include "ui/viewport.h"
#include "ui/widgets.h"

static void draw_measure(rr_ui *ui, rr_rect area) {
    int left = rr_column_of(ui, ui->range_from), right = rr_column_of(ui, ui->range_to);
    if (right < 0 || left > area.w) return;
    rr_fill(ui, (rr_rect){left, area.y, right - left + 1, area.h}, rr_color_alpha(ui->theme->accent, 70));
    rr_short_text length = rr_text_duration(ui->range_to - ui->range_from);
    int width = rr_font_width(ui->font, RR_FONT_BOLD, rr_bytes_of(length.text)) + rr_px(ui, 12);
    int x = (RR_MAX(left, 0) + RR_MIN(right, area.w) - width) / 2;
    rr_fill(ui, (rr_rect){x, area.y + rr_px(ui, 3), width, area.h - rr_px(ui, 6)}, ui->theme->accent);
    rr_font_draw(ui->font, &ui->list, RR_FONT_BOLD, x + rr_px(ui, 6), area.y + area.h / 2,
                 rr_bytes_of(length.text), rr_theme_ink(ui->theme, ui->theme->accent));
}

void rr_draw_ruler(rr_ui *ui) {
    rr_rect area = ui->ruler_area, before = rr_clip(ui, area);
    rr_fill(ui, area, ui->theme->chrome);
    if (rr_add_target(ui, area, RR_AT_RULER, 0) && !ui->measuring)
        rr_buffer_string(&ui->tip, "Drag to measure a range");
    int64_t step = rr_tick_step(ui), minor = RR_MAX(step / 5, 1);
    for (int64_t tick = RR_MAX((int64_t)ui->from / step * step, 0); tick <= rr_time_at(ui, area.w);
         tick += minor) {
        int x = (int)floor(rr_x_of(ui, tick)), height = tick % step ? rr_px(ui, 4) : area.h;
        rr_fill(ui, (rr_rect){x, area.y + area.h - height, 1, height}, ui->theme->line);
        if (tick % step == 0)
            rr_print(ui, x + rr_px(ui, 5), area.y + area.h / 2 - 1, ui->theme->muted, "%s",
                     tick ? rr_text_time(tick, step).text : "0");
    }
    if (ui->measuring) draw_measure(ui, area);
    ui->list.clip = before;
}
