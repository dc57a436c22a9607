#include "ui/widgets/controls.h"

#include <math.h>

#include "ui/widgets/print.h"

int rr_button_width(rr_screen *screen, const char *label) {
    return rr_font_width(screen->font, RR_FONT_PLAIN, rr_bytes_of(label)) + rr_px(screen, 18) +
           rr_px(screen, 6);
}

int rr_button(rr_screen *screen, int x, int middle, const char *label, bool on, rr_action action,
              int64_t number) {
    const rr_theme *theme = screen->theme;
    int width = rr_button_width(screen, label), corner = rr_px(screen, 1);
    rr_rect rect = {x, middle - rr_px(screen, 11), width - rr_px(screen, 6), rr_px(screen, 22)};
    rr_color fill = on ? rr_color_mix(theme->raised, theme->accent, 70) : theme->raised;
    if (rr_add_target(screen, rect, action, number)) fill = rr_color_mix(fill, theme->text, 24);
    rr_fill(screen, (rr_rect){rect.x + corner, rect.y, rect.w - 2 * corner, rect.h}, fill);
    rr_fill(screen, (rr_rect){rect.x, rect.y + corner, rect.w, rect.h - 2 * corner}, fill);
    if (on)
        rr_fill(screen, (rr_rect){rect.x, rect.y + rect.h - 2 * corner, rect.w, 2 * corner}, theme->accent);
    rr_print(screen, x + rr_px(screen, 9), middle, theme->text, "%s", label);
    return x + width;
}

int rr_tool_button(rr_screen *screen, int right, int middle, const rr_tool *tool) {
    int x = right - rr_button_width(screen, tool->label);
    rr_button(screen, x, middle, tool->label, tool->on, tool->action, tool->number);
    if (rr_pointing(screen, screen->targets.items[screen->targets.count - 1].rect)) {
        screen->tip.size = 0;
        rr_buffer_string(&screen->tip, tool->tip);
    }
    return x;
}

int rr_scrolling(rr_screen *screen, int *scroll, rr_rect rect) {
    *RR_PUSH(screen->targets) =
        (rr_target){rr_rect_overlap(rect, screen->list.clip), RR_AT_COLUMN, 0, scroll};
    return rect.y - *scroll;
}

void rr_scrolled(rr_screen *screen, int *scroll, rr_rect rect, int64_t end) {
    int64_t height = end - rect.y + *scroll, most = RR_MAX(height - rect.h, 0);
    if (*scroll > most) {
        *scroll = (int)most;
        screen->unsettled = true;
    }
    if (most == 0 || rect.h <= 0) return;
    int thumb = RR_MAX((int)((int64_t)rect.h * rect.h / height), rr_px(screen, 16));
    int y = rect.y + (int)((int64_t)(rect.h - thumb) * *scroll / most);
    rr_fill(screen, (rr_rect){rect.x + rect.w - rr_px(screen, 3), y, rr_px(screen, 3), thumb},
            rr_color_alpha(screen->theme->muted, 130));
}

void rr_draw_progress(rr_screen *screen, rr_rect rect, const char *doing, double share) {
    share = fmin(share, 1);
    int middle = rect.y + rect.h / 2;
    rr_rect bar = {rect.x, middle - rr_px(screen, 2), rr_px(screen, 70), rr_px(screen, 4)};
    rr_fill(screen, bar, screen->theme->line);
    rr_print(screen, bar.x + bar.w + rr_px(screen, 8), middle, screen->theme->muted, "%s… %.0f%%", doing,
             share * 100);
    bar.w = (int)(bar.w * share);
    rr_fill(screen, bar, screen->theme->accent);
}
