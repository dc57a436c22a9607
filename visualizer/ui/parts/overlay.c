#include "ui/parts/overlay.h"

#include "analysis/describe.h"
#include "ui/parts/legend.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

void rr_overlay_toggle(rr_overlay *overlay, rr_overlay_page page) {
    overlay->page = overlay->page == page ? RR_OVERLAY_NONE : page;
    overlay->scroll = 0;
}

static void heading(rr_screen *screen, rr_rect *line, const char *text) {
    rr_print_fitted(screen, *line, RR_FONT_BOLD, screen->theme->text, rr_bytes_of(text), false);
    line->y += line->h * 5 / 4;
}

/* These two return where they end. */
static int draw_help(rr_screen *screen, rr_overlay *overlay, rr_rect line) {
    rr_rect legend = line;
    heading(screen, &line, "Keys");
    for (const rr_binding *binding = overlay->bindings; binding->key || binding->help; binding++) {
        if (!binding->help) continue;
        rr_print(screen, line.x, line.y + line.h / 2, screen->theme->accent, "%s", binding->keys);
        rr_print(screen, line.x + rr_px(screen, 130), line.y + line.h / 2, screen->theme->text, "%s",
                 binding->help);
        line.y += line.h;
    }
    if (line.w >= rr_px(screen, 800))
        legend.x += rr_px(screen, 470);
    else
        legend.y = line.y + line.h;
    heading(screen, &legend, "Legend");
    int bottom = rr_draw_full_legend(screen, legend);
    return RR_MAX(line.y, bottom);
}

static int draw_notes(rr_screen *screen, rr_overlay *overlay, rr_rect line) {
    enum { MOST_LISTED = 100 };
    const rr_trace *trace = overlay->trace;
    const rr_warnings *warnings = &overlay->messages->warnings;
    if (warnings->count) heading(screen, &line, "What is wrong with the file");
    for (size_t i = 0; i < warnings->count; i++, line.y += line.h / 2)
        rr_print_wrapped(screen, &line, screen->theme->alarm,
                         rr_safe(screen, rr_bytes_of(warnings->items[i])));
    if (trace->notes.count) heading(screen, &line, "What the tracer could not see or do");
    for (uint32_t i = 0; i < RR_MIN(overlay->messages->notes.ends.count, MOST_LISTED);
         i++, line.y += line.h / 2)
        rr_print_wrapped(screen, &line, screen->theme->text,
                         rr_safe(screen, rr_interned(&overlay->messages->notes, i)));
    heading(screen, &line, "What was traced");
    for (size_t i = 0; i < RR_MIN(trace->processes.count, MOST_LISTED); i++, line.y += line.h / 2) {
        rr_cursor cursor = rr_cursor_over(trace->processes.items[i].details);
        screen->text.size = 0;
        rr_buffer_printf(&screen->text, "pid %u", trace->processes.items[i].pid);
        for (rr_detail detail; rr_details_next(&cursor, &detail);) {
            rr_buffer_string(&screen->text, "  ·  ");
            rr_text_terminal(&screen->text, detail.label);
            rr_buffer_byte(&screen->text, ' ');
            rr_describe_value(&screen->text, trace, &detail);
        }
        rr_print_wrapped(screen, &line, screen->theme->muted, rr_buffer_bytes(&screen->text));
    }
    return line.y;
}

static int draw_contents(rr_screen *screen, rr_overlay *overlay, int x, int y, int width) {
    rr_rect line = {x, y, width, rr_line_height(screen)};
    return overlay->page == RR_OVERLAY_HELP ? draw_help(screen, overlay, line)
                                            : draw_notes(screen, overlay, line);
}

void rr_draw_overlay(rr_screen *screen, rr_overlay *overlay) {
    if (!overlay->page) return;
    /* Drawing with nothing to draw on measures. */
    rr_rect all = rr_clip(screen, (rr_rect){0});
    int margin = rr_px(screen, 24), width = RR_MIN(all.w - margin, rr_px(screen, 900));
    int needed = draw_contents(screen, overlay, 0, 0, width - 2 * margin) + 2 * margin;
    int height = RR_MIN(all.h - margin, needed);
    screen->list.clip = all;
    rr_rect box = {(all.w - width) / 2, (all.h - height) / 2, width, height};
    rr_rect inner = {box.x + margin, box.y + margin, box.w - 2 * margin, box.h - 2 * margin};
    rr_add_target(screen, all, RR_DO_BACK, 0);
    rr_fill(screen, all, rr_color_alpha(screen->theme->canvas, 170));
    rr_fill(screen, box, screen->theme->chrome);
    rr_outline(screen, box, 1, screen->theme->line);
    rr_clip(screen, inner);
    int top = rr_scrolling(screen, &overlay->scroll, inner);
    rr_scrolled(screen, &overlay->scroll, inner, draw_contents(screen, overlay, inner.x, top, inner.w));
    screen->list.clip = all;
}
