#include "ui/parts/toolbar.h"

#include <stdio.h>

#include "ui/parts/overlay.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/print.h"

static void draw_search(rr_screen *screen, const rr_toolbar *toolbar, rr_rect box) {
    const rr_find *find = toolbar->find;
    const rr_theme *theme = screen->theme;
    int margin = rr_px(screen, 8), middle = box.y + box.h / 2;
    rr_add_target(screen, box, RR_DO_SEARCH, 0);
    rr_fill(screen, box, theme->canvas);
    rr_outline(screen, box, 1, find->typing ? theme->accent : theme->line);
    char found[80] = "";
    if (rr_task_done(find->search) && find->number)
        snprintf(found, sizeof found, "%s of %s", rr_text_count(find->number).text,
                 rr_text_count(find->search->count).text);
    else if (rr_task_done(find->search))
        snprintf(found, sizeof found, "%s found",
                 find->search->count ? rr_text_count(find->search->count).text : "none");
    rr_print_right(screen, box.x + box.w - margin, middle, theme->muted, found);
    rr_rect field = {box.x + margin, box.y,
                     box.w - 3 * margin - rr_font_width(screen->font, RR_FONT_PLAIN, rr_bytes_of(found)),
                     box.h};
    int end = rr_print_fitted(screen, field, RR_FONT_PLAIN, theme->text,
                              rr_safe(screen, rr_buffer_bytes(&find->text)), true);
    if (find->typing && find->all_selected)
        rr_fill(screen, (rr_rect){field.x, box.y + margin / 2, end - field.x, box.h - margin},
                rr_color_alpha(theme->accent, 90));
    else if (find->typing)
        rr_fill(screen, (rr_rect){end + 1, box.y + margin / 2, rr_px(screen, 1), box.h - margin},
                theme->text);
    else if (find->text.size == 0)
        rr_print_fitted(screen, field, RR_FONT_PLAIN, theme->muted,
                        rr_bytes_of("/  Find a method, class or path"), false);
}

static void draw_summary(rr_screen *screen, const rr_toolbar *toolbar, rr_rect rect) {
    const rr_trace *trace = toolbar->timeline->trace;
    const rr_theme *theme = screen->theme;
    rr_rect before = rr_clip(screen, rect);
    int x = rect.x, middle = rect.y + rect.h / 2, gap = rr_px(screen, 12);
    if (trace->recording) {
        rr_font_symbol(screen->font, &screen->list, RR_SYMBOL_DOT, x + gap / 2, middle,
                       toolbar->view->following ? theme->alarm : theme->muted);
        x = rr_button(screen, x + gap * 3 / 2, middle, toolbar->view->following ? "Live" : "Paused",
                      toolbar->view->following, RR_DO_PAUSE, 0) +
            gap / 2;
    }
    x = rr_print_fitted(screen, (rr_rect){x, rect.y, rect.w / 2, rect.h}, RR_FONT_BOLD, theme->text,
                        rr_safe(screen, rr_bytes_of(toolbar->name)), true);
    /* Before the size, which a narrow window cuts. */
    if (trace->dropped)
        x = rr_print(screen, x + gap, middle, theme->alarm, "%s lost", rr_text_count(trace->dropped).text);
    char size[80];
    snprintf(size, sizeof size, "%s  ·  %s events", rr_text_duration(toolbar->view->edge).text,
             rr_text_count(trace->records).text);
    rr_print_fitted(screen, (rr_rect){x + gap, rect.y, rect.x + rect.w - x - gap, rect.h}, RR_FONT_PLAIN,
                    theme->muted, rr_bytes_of(size), false);
    screen->list.clip = before;
}

void rr_draw_toolbar(rr_screen *screen, const rr_toolbar *toolbar, rr_rect rect) {
    unsigned fold = toolbar->timeline->fold;
    const rr_tool tools[] = {
        {"Why", "Why this request, job or test took its time (y)", toolbar->units->beside, RR_DO_WHY, 0},
        {"Methods", "Where the time went, in the range or the whole trace (t)",
         toolbar->panel->tab == RR_PANEL_RANGE, RR_DO_TABLE, 0},
        {"Fold gems", "Show only the outermost of a run of library frames (g)", fold & RR_FOLD_GEMS,
         RR_DO_FOLD, RR_FOLD_GEMS},
        {"Fold C", "Hide C calls (c)", fold & RR_FOLD_C, RR_DO_FOLD, RR_FOLD_C},
        {toolbar->measure->active ? "Save range" : "Save",
         "Write a trace file into the current folder (Ctrl+S)", false, RR_DO_SAVE, 0},
        {screen->theme == &rr_theme_dark ? "Light" : "Dark", "Change the theme (m)", false, RR_DO_THEME, 0},
        {"?", "Keys and legend (?)", false, RR_DO_OVERLAY, RR_OVERLAY_HELP},
    };
    rr_fill(screen, rect, screen->theme->chrome);
    rr_fill(screen, (rr_rect){0, rect.y + rect.h - 1, rect.w, 1}, screen->theme->line);
    int x = rect.w - rr_px(screen, 4), middle = rect.y + rect.h / 2, margin = rr_px(screen, 12);
    for (size_t i = RR_COUNT(tools); i-- > 0 && x > rr_px(screen, 330);)
        x = rr_tool_button(screen, x, middle, &tools[i]);
    int width = RR_MIN(rr_px(screen, 300), x * 2 / 5);
    draw_search(screen, toolbar,
                (rr_rect){x - margin - width, middle - rr_px(screen, 12), width, rr_px(screen, 24)});
    draw_summary(screen, toolbar, (rr_rect){margin, rect.y, x - width - 3 * margin, rect.h});
}
