#include "ui/parts/ruler.h"

#include "ui/widgets/print.h"

static void draw_measure(rr_screen *screen, const rr_viewport *view, const rr_measure *measure,
                         rr_rect area) {
    int left = rr_column_of(view, measure->from), right = rr_column_of(view, measure->to);
    if (right < 0 || left > area.w) return;
    rr_fill(screen, (rr_rect){left, area.y, right - left + 1, area.h},
            rr_color_alpha(screen->theme->accent, 70));
    rr_short_text length = rr_text_duration(measure->to - measure->from);
    int width = rr_font_width(screen->font, RR_FONT_BOLD, rr_bytes_of(length.text)) + rr_px(screen, 12);
    int x = (RR_MAX(left, 0) + RR_MIN(right, area.w) - width) / 2;
    rr_fill(screen, (rr_rect){x, area.y + rr_px(screen, 3), width, area.h - rr_px(screen, 6)},
            screen->theme->accent);
    rr_font_draw(screen->font, &screen->list, RR_FONT_BOLD, x + rr_px(screen, 6), area.y + area.h / 2,
                 rr_bytes_of(length.text), rr_theme_ink(screen->theme, screen->theme->accent));
}

void rr_draw_ruler(rr_screen *screen, const rr_viewport *view, const rr_measure *measure, rr_rect area) {
    rr_rect before = rr_clip(screen, area);
    rr_fill(screen, area, screen->theme->chrome);
    if (rr_add_target(screen, area, RR_AT_RULER, 0) && !measure->active)
        rr_buffer_string(&screen->tip, "Drag to measure a range");
    int64_t step = rr_tick_step(view, rr_px(screen, RR_TICK_GAP)), minor = RR_MAX(step / 5, 1);
    for (int64_t tick = RR_MAX((int64_t)view->from / step * step, 0); tick <= rr_time_at(view, area.w);
         tick += minor) {
        int x = (int)floor(rr_x_of(view, tick)), height = tick % step ? rr_px(screen, 4) : area.h;
        rr_fill(screen, (rr_rect){x, area.y + area.h - height, 1, height}, screen->theme->line);
        if (tick % step == 0)
            rr_print(screen, x + rr_px(screen, 5), area.y + area.h / 2 - 1, screen->theme->muted, "%s",
                     tick ? rr_text_time(tick, step).text : "0");
    }
    if (measure->active) draw_measure(screen, view, measure, area);
    screen->list.clip = before;
}
