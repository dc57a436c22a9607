#include "ui/parts/tooltip.h"

#include "ui/widgets/print.h"

/* Draws the tip's lines from `line` down if `draw`, and returns the width of the widest. */
static int set_tip(rr_screen *screen, rr_rect line, bool draw) {
    int widest = 0, indent = rr_px(screen, 64);
    rr_bytes rest = rr_buffer_bytes(&screen->tip);
    for (bool first = true; rest.size; first = false, line.y += line.h) {
        rr_bytes text = rr_next_line(&rest);
        const uint8_t *tab = memchr(text.data, '\t', text.size);
        rr_rect value = line;
        if (tab) {
            size_t size = (size_t)(tab - text.data);
            if (draw)
                rr_print_fitted(screen, line, RR_FONT_PLAIN, screen->theme->muted,
                                (rr_bytes){text.data, size}, false);
            text = (rr_bytes){tab + 1, text.size - size - 1};
            value = (rr_rect){line.x + indent, line.y, line.w - indent, line.h};
        }
        rr_font_style style = first && rest.size ? RR_FONT_BOLD : RR_FONT_PLAIN;
        widest = RR_MAX(widest, value.x - line.x + rr_font_width(screen->font, style, text));
        if (draw) rr_print_fitted(screen, value, style, screen->theme->text, text, true);
    }
    return widest;
}

void rr_draw_tooltip(rr_screen *screen, rr_facts *facts, const rr_place *hovered) {
    if (hovered && screen->tip.size == 0) {
        rr_describe_name(&screen->tip, facts->timeline->trace, hovered->bar.name);
        rr_buffer_byte(&screen->tip, '\n');
        rr_describe_bar(facts, &screen->tip, hovered);
    }
    if (screen->tip.size == 0) return;
    int margin = rr_px(screen, 8), lines = 0;
    for (rr_bytes rest = rr_buffer_bytes(&screen->tip); rest.size; lines++) rr_next_line(&rest);
    int width = RR_MIN(set_tip(screen, (rr_rect){0}, false),
                       RR_MIN(rr_px(screen, 640), screen->list.width - 4 * margin));
    rr_rect box = {0, screen->y + 2 * margin, width + 2 * margin, lines * rr_line_height(screen) + margin};
    box.x = RR_MIN(screen->x + 2 * margin, screen->list.width - box.w - margin);
    if (box.y + box.h > screen->list.height) box.y = screen->y - margin - box.h;
    rr_fill(screen, box, screen->theme->chrome);
    rr_outline(screen, box, 1, rr_color_mix(screen->theme->line, screen->theme->muted, 90));
    set_tip(screen, (rr_rect){box.x + margin, box.y + margin / 2, width, rr_line_height(screen)}, true);
}
