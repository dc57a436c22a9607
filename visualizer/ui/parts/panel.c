#include "ui/parts/panel.h"

#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

/* Returns where the tabs end. */
static int draw_tabs(rr_screen *screen, rr_panel *panel, int x, int middle) {
    const struct {
        const char *label;
        rr_panel_tab tab;
        bool shown;
    } tabs[] = {{"Span", RR_PANEL_SPAN, panel->span.selection->active},
                {"Methods", RR_PANEL_RANGE, panel->range.measure->profile},
                {"Matches", RR_PANEL_MATCHES, panel->matches.find->search}};
    if (tabs[0].shown + tabs[1].shown + tabs[2].shown < 2) return x;
    for (size_t i = 0; i < RR_COUNT(tabs); i++)
        if (tabs[i].shown)
            x = rr_button(screen, x, middle, tabs[i].label, panel->layout->tab == tabs[i].tab, RR_DO_PANEL,
                          tabs[i].tab);
    return x + rr_px(screen, 8);
}

void rr_draw_panel(rr_screen *screen, rr_panel *panel, rr_rect rect) {
    int margin = rr_px(screen, 12), head = rr_px(screen, 34), middle = rect.y + head / 2 + 1;
    rr_rect before = rr_clip(screen, rect);
    rr_fill(screen, rect, screen->theme->chrome);
    bool pointed = rr_add_target(screen, (rr_rect){0, rect.y, rect.w, rr_px(screen, 6)}, RR_AT_PANEL_EDGE, 0);
    rr_fill(screen, (rr_rect){0, rect.y, rect.w, rr_px(screen, 2)},
            pointed ? screen->theme->accent : screen->theme->line);
    int x = draw_tabs(screen, panel, margin, middle),
        right = rect.w - rr_px(screen, 4) - rr_button_width(screen, "Close");
    rr_button(screen, right, middle, "Close", false, RR_DO_PANEL, RR_PANEL_NONE);
    screen->text.size = 0;
    if (panel->layout->tab == RR_PANEL_SPAN) {
        rr_describe_name(&screen->text, panel->span.trace, panel->span.selection->place.bar.name);
        if (rr_can_explain(panel->span.selection))
            right = rr_tool_button(screen, right, middle,
                                   &(rr_tool){"Explain", "Where its time went, beside the median call's (e)",
                                              panel->span.selection->explain, RR_DO_EXPLAIN, 0});
    } else if (panel->layout->tab == RR_PANEL_MATCHES) {
        rr_describe_matches(&screen->text, &panel->matches);
    } else {
        right = rr_draw_range_choices(screen, &panel->range, right - margin, middle);
        const rr_range *range = &panel->range.measure->profile->range;
        int64_t length = range->to - range->from;
        rr_buffer_printf(&screen->text, "%s", rr_text_duration(length).text);
        if (range->from == 0 && range->to >= panel->range.measure->profile->task.trace.duration)
            rr_buffer_string(&screen->text, ", the whole trace");
        else
            rr_buffer_printf(&screen->text, " from %s", rr_text_time(range->from, length / 100 + 1).text);
    }
    rr_print_fitted(screen, (rr_rect){x, rect.y + 1, right - x - margin, head}, RR_FONT_BOLD,
                    screen->theme->text, rr_buffer_bytes(&screen->text), false);
    rr_rect body = {margin, rect.y + head, rect.w - 2 * margin, rect.h - head - margin / 2};
    if (panel->layout->tab == RR_PANEL_SPAN)
        rr_draw_span_panel(screen, &panel->span, body);
    else if (panel->layout->tab == RR_PANEL_MATCHES)
        rr_draw_matches_panel(screen, &panel->matches, body);
    else
        rr_draw_range_panel(screen, &panel->range, body);
    screen->list.clip = before;
}
