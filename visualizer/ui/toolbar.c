/* The top line: what this is, the search box, and a button for each thing that a newcomer should find. */
#include <stdio.h>

#include "ui/parts.h"
#include "ui/widgets.h"

typedef struct {
    const char *label, *tip;
    bool on;
    rr_action action;
    int number;
} tool;

static void draw_search(rr_ui *ui, rr_rect box) {
    const rr_theme *theme = ui->theme;
    int margin = rr_px(ui, 8), middle = box.y + box.h / 2;
    rr_add_target(ui, box, RR_DO_SEARCH, 0);
    rr_fill(ui, box, theme->canvas);
    rr_outline(ui, box, 1, ui->find.typing ? theme->accent : theme->line);
    char tally[80] = "";
    if (rr_task_done(ui->search) && ui->find.number)
        snprintf(tally, sizeof tally, "%s of %s", rr_text_count(ui->find.number).text,
                 rr_text_count(ui->search->count).text);
    else if (rr_task_done(ui->search))
        snprintf(tally, sizeof tally, "%s found",
                 ui->search->count ? rr_text_count(ui->search->count).text : "none");
    rr_print_right(ui, box.x + box.w - margin, middle, theme->muted, tally);
    rr_rect field = {box.x + margin, box.y,
                     box.w - 3 * margin - rr_font_width(ui->font, RR_FONT_PLAIN, rr_bytes_of(tally)), box.h};
    int end = rr_print_fitted(ui, field, RR_FONT_PLAIN, theme->text,
                              rr_safe(ui, rr_buffer_bytes(&ui->find.text)), true);
    if (ui->find.typing)
        rr_fill(ui, (rr_rect){end + 1, box.y + margin / 2, rr_px(ui, 1), box.h - margin}, theme->text);
    else if (ui->find.text.size == 0)
        rr_print_fitted(ui, field, RR_FONT_PLAIN, theme->muted,
                        rr_bytes_of("/  Find a method, class or path"), false);
}

static void draw_summary(rr_ui *ui, rr_rect rect) {
    const rr_theme *theme = ui->theme;
    rr_rect before = rr_clip(ui, rect);
    int x = rect.x, middle = rect.y + rect.h / 2, gap = rr_px(ui, 12);
    if (ui->trace->recording) {
        rr_font_symbol(ui->font, &ui->list, RR_SYMBOL_DOT, x + gap / 2, middle,
                       ui->following ? theme->alarm : theme->muted);
        x = rr_button(ui, x + gap * 3 / 2, middle, ui->following ? "Live" : "Paused", ui->following,
                      RR_DO_PAUSE, 0) +
            gap / 2;
    }
    x = rr_print_fitted(ui, (rr_rect){x, rect.y, rect.w / 2, rect.h}, RR_FONT_BOLD, theme->text,
                        rr_safe(ui, rr_bytes_of(ui->name)), true);
    /* Before the size, which a narrow window cuts. */
    if (ui->trace->dropped)
        x = rr_print(ui, x + gap, middle, theme->alarm, "%s lost", rr_text_count(ui->trace->dropped).text);
    char size[80];
    snprintf(size, sizeof size, "%s  ·  %s events", rr_text_duration(ui->edge).text,
             rr_text_count(ui->trace->records).text);
    rr_print_fitted(ui, (rr_rect){x + gap, rect.y, rect.x + rect.w - x - gap, rect.h}, RR_FONT_PLAIN,
                    theme->muted, rr_bytes_of(size), false);
    ui->list.clip = before;
}

void rr_draw_toolbar(rr_ui *ui, rr_rect rect) {
    unsigned fold = ui->timeline->fold;
    const tool tools[] = {
        {"Methods", "Where the time went, in the range or the whole trace (t)", ui->panel == RR_PANEL_RANGE,
         RR_DO_TABLE, 0},
        {"Fold gems", "Show only the outermost of a run of library frames (g)", fold & RR_FOLD_GEMS,
         RR_DO_FOLD, RR_FOLD_GEMS},
        {"Fold C", "Hide C calls (c)", fold & RR_FOLD_C, RR_DO_FOLD, RR_FOLD_C},
        {ui->measuring ? "Save range" : "Save", "Write a trace file into the current folder (Ctrl+S)", false,
         RR_DO_SAVE, 0},
        {ui->theme == &rr_theme_dark ? "Light" : "Dark", "Change the theme (m)", false, RR_DO_THEME, 0},
        {"?", "Keys and legend (?)", false, RR_DO_OVERLAY, RR_OVERLAY_HELP},
    };
    rr_fill(ui, rect, ui->theme->chrome);
    rr_fill(ui, (rr_rect){0, rect.y + rect.h - 1, rect.w, 1}, ui->theme->line);
    int x = rect.w - rr_px(ui, 4), middle = rect.y + rect.h / 2, margin = rr_px(ui, 12);
    for (size_t i = RR_COUNT(tools); i-- > 0 && x > rr_px(ui, 330);) {
        int width = rr_button_width(ui, tools[i].label);
        x -= width;
        rr_button(ui, x, middle, tools[i].label, tools[i].on, tools[i].action, tools[i].number);
        if (rr_pointing(ui, (rr_rect){x, rect.y, width, rect.h})) rr_buffer_string(&ui->tip, tools[i].tip);
    }
    int width = RR_MIN(rr_px(ui, 300), x * 2 / 5);
    draw_search(ui, (rr_rect){x - margin - width, middle - rr_px(ui, 12), width, rr_px(ui, 24)});
    draw_summary(ui, (rr_rect){margin, rect.y, x - width - 3 * margin, rect.h});
}
