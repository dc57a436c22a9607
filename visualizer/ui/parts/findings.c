#include "ui/parts/findings.h"

#include <stdio.h>

#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

enum { LONGEST_SUBJECT = 200 }; /* bytes */

/* Moves `line` past what it draws. */
static void draw_words(rr_screen *screen, const rr_finding *finding, rr_rect *line) {
    rr_buffer text = {0};
    rr_finding_action(&text, finding, LONGEST_SUBJECT);
    rr_print_wrapped(screen, line, screen->theme->text, rr_safe(screen, rr_buffer_bytes(&text)));
    rr_buffer_free(&text);
    if (*finding->place) {
        rr_print_fitted(screen, *line, RR_FONT_PLAIN,
                        rr_color_mix(screen->theme->own, screen->theme->text, 90),
                        rr_safe(screen, rr_bytes_of(finding->place)), true);
        line->y += line->h;
    }
    if (*finding->source) {
        rr_print_fitted(screen, *line, RR_FONT_CODE, screen->theme->muted,
                        rr_safe(screen, rr_bytes_of(finding->source)), false);
        line->y += line->h;
    }
}

static void draw_finding(rr_screen *screen, const rr_units *units, size_t index, rr_rect *line) {
    const rr_finding *finding = &units->open->findings.items[index];
    const rr_theme *theme = screen->theme;
    int margin = rr_px(screen, 6), column = rr_px(screen, 62);
    rr_rect words = {line->x + column, line->y + margin, line->w - column, line->h}, end = words;
    /* Drawing with nothing to draw on measures. */
    rr_rect before = rr_clip(screen, (rr_rect){0});
    draw_words(screen, finding, &end);
    screen->list.clip = before;
    rr_rect box = {line->x - margin, line->y, line->w + 2 * margin,
                   RR_MAX(end.y, words.y + line->h * 3 / 2) + margin - line->y};
    bool lit = finding == units->lit;
    if (rr_add_target(screen, box, RR_DO_LIGHT_FINDING, (int64_t)index) || lit)
        rr_fill(screen, box, lit ? rr_color_mix(theme->raised, theme->accent, 50) : theme->raised);
    rr_fill(screen, (rr_rect){box.x, box.y, box.w, 1}, theme->line);
    rr_print_fitted(screen, (rr_rect){line->x, words.y, column, line->h}, RR_FONT_BOLD, theme->text,
                    rr_bytes_of(rr_text_duration(finding->ns).text), false);
    rr_rect share = {line->x, words.y + line->h + margin / 2, column - 2 * margin, rr_px(screen, 4)};
    rr_fill(screen, share, theme->line);
    share.w = (int)ceil(
        share.w * fmin(fmax((double)finding->ns, 0) / fmax((double)rr_why_duration(units->open), 1), 1));
    rr_fill(screen, share, theme->accent);
    draw_words(screen, finding, &words);
    line->y += box.h;
}

static int draw_unit(rr_screen *screen, const rr_units *units, rr_rect line) {
    const rr_why_unit *unit = units->open;
    rr_print_wrapped(screen, &line, screen->theme->text, rr_safe(screen, rr_bytes_of(unit->sentence)));
    line.y += line.h / 2;
    for (size_t i = 0; i < unit->findings.count; i++) draw_finding(screen, units, i, &line);
    for (size_t i = 0; i < unit->notes.count; i++) {
        line.y += line.h / 2;
        rr_print_wrapped(screen, &line, screen->theme->muted,
                         rr_safe(screen, rr_bytes_of(unit->notes.items[i])));
    }
    return line.y;
}

static void draw_heading(rr_screen *screen, const rr_units *units, size_t listed, rr_rect rect) {
    int middle = rect.y + rect.h / 2;
    int right =
        rr_tool_button(screen, rect.x + rect.w + rr_px(screen, 8), middle,
                       &(rr_tool){"Close", "Hide the findings, and open all lanes (y)", false, RR_DO_WHY, 0});
    char label[48];
    snprintf(label, sizeof label, "All %s", rr_text_count(listed).text);
    if (listed > 1)
        right = rr_tool_button(screen, right, middle,
                               &(rr_tool){label, "The list of units (u)", false, RR_DO_LIST, 0});
    rect.w = right - rr_px(screen, 8) - rect.x;
    if (units->open)
        rr_print_fitted(screen, rect, RR_FONT_BOLD, screen->theme->text,
                        rr_safe(screen, rr_bytes_of(units->open->name)), false);
}

void rr_draw_findings(rr_screen *screen, rr_findings_bar *bar, size_t listed, rr_rect rect) {
    const rr_units *units = bar->units;
    if (bar->shown != units->open) bar->scroll = 0;
    bar->shown = units->open;
    int margin = rr_px(screen, 14), head = rr_px(screen, 38);
    rr_rect before = rr_clip(screen, rect), body = {rect.x, rect.y + head, rect.w, rect.h - head};
    rr_fill(screen, rect, screen->theme->chrome);
    rr_fill(screen, (rr_rect){rect.x, rect.y, 1, rect.h}, screen->theme->line);
    draw_heading(screen, units, listed, (rr_rect){rect.x + margin, rect.y, rect.w - 2 * margin, head});
    rr_clip(screen, body);
    rr_rect line = {rect.x + margin, rr_scrolling(screen, &bar->scroll, body), rect.w - 2 * margin,
                    rr_line_height(screen)};
    if (units->open)
        rr_scrolled(screen, &bar->scroll, body, draw_unit(screen, units, line) + margin);
    else if (units->wants)
        rr_draw_progress(screen, line, units->found->task.doing, atomic_load(&units->found->task.progress));
    else
        rr_print(screen, line.x, line.y + line.h / 2, screen->theme->muted, "The trace has no thread.");
    screen->list.clip = before;
}
