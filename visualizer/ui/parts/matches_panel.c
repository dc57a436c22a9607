#include "ui/parts/matches_panel.h"

#include "analysis/describe.h"
#include "ui/model/facts.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

void rr_describe_matches(rr_buffer *out, const rr_matches_panel *panel) {
    const rr_search *search = panel->find->search;
    if (!rr_task_done(search)) return;
    rr_buffer_printf(out, "%s match%s", rr_text_count(search->count).text, search->count == 1 ? "" : "es");
    if (search->sample.count < search->count)
        rr_buffer_printf(out, ", of which %s are listed", rr_text_count(search->sample.count).text);
}

static void draw_match(rr_screen *screen, rr_matches_panel *panel, rr_rect line, size_t index) {
    const rr_match *match = &panel->find->search->sample.items[index], *at = &panel->find->at;
    rr_color muted = screen->theme->muted;
    bool present = panel->find->number && at->start == match->start && at->track == match->track &&
                   at->depth == match->depth;
    if (rr_add_target(screen, line, RR_DO_PICK_MATCH, (int64_t)index) || present)
        rr_fill(screen, line, screen->theme->raised);
    int middle = line.y + line.h / 2, gap = rr_px(screen, 16), figures = line.x + rr_px(screen, 170);
    int part = RR_MAX(line.x + line.w - figures, 0) / 8;
    rr_print_right(screen, line.x + rr_px(screen, 80), middle, muted, rr_text_time(match->start, 1000).text);
    if (match->ns || rr_is_sampled(match->track))
        rr_print_right(screen, figures - gap, middle, match->ns ? screen->theme->text : muted,
                       match->ns ? rr_text_duration(match->ns).text : "sample");
    rr_draw_named_line(screen, panel->styles, (rr_rect){figures, line.y, 3 * part - gap, line.h},
                       match->name);
    rr_buffer text = {0};
    rr_describe_short_place(&text, panel->trace, &panel->trace->names.items[match->name]);
    rr_print_fitted(screen, (rr_rect){figures + 3 * part, line.y, 4 * part - gap, line.h}, RR_FONT_PLAIN,
                    muted, rr_safe(screen, rr_buffer_bytes(&text)), true);
    text.size = 0;
    rr_describe_thread(&text, panel->trace, panel->trace->tracks.items[rr_track_under(match->track)].thread);
    rr_print_fitted(screen, (rr_rect){figures + 7 * part, line.y, part, line.h}, RR_FONT_PLAIN, muted,
                    rr_buffer_bytes(&text), false);
    rr_buffer_free(&text);
}

void rr_draw_matches_panel(rr_screen *screen, rr_matches_panel *panel, rr_rect rect) {
    const rr_search *search = panel->find->search;
    if (!rr_task_done(search)) {
        panel->scroll = 0;
        return;
    }
    rr_rect before = rr_clip(screen, rect),
            line = {rect.x, 0, rect.w - rr_px(screen, 6), rr_line_height(screen)};
    int top = rr_scrolling(screen, &panel->scroll, rect);
    for (size_t i = (size_t)(panel->scroll / line.h); i < search->sample.count; i++) {
        line.y = top + (int)i * line.h;
        if (line.y >= rect.y + rect.h) break;
        draw_match(screen, panel, line, i);
    }
    rr_scrolled(screen, &panel->scroll, rect, top + (int64_t)search->sample.count * line.h);
    screen->list.clip = before;
}
