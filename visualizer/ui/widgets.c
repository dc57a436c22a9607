#include "ui/widgets.h"

#include <stdarg.h>
#include <stdio.h>

static const char ELLIPSIS[] = "…";

void rr_fill(rr_ui *ui, rr_rect rect, rr_color color) {
    rr_draw_rect(&ui->list, rect, color);
}

void rr_outline(rr_ui *ui, rr_rect rect, int thickness, rr_color color) {
    rr_fill(ui, (rr_rect){rect.x, rect.y, rect.w, thickness}, color);
    rr_fill(ui, (rr_rect){rect.x, rect.y + rect.h - thickness, rect.w, thickness}, color);
    rr_fill(ui, (rr_rect){rect.x, rect.y, thickness, rect.h}, color);
    rr_fill(ui, (rr_rect){rect.x + rect.w - thickness, rect.y, thickness, rect.h}, color);
}

rr_rect rr_clip(rr_ui *ui, rr_rect rect) {
    rr_rect before = ui->list.clip;
    ui->list.clip = rr_rect_overlap(before, rect);
    return before;
}

bool rr_pointing(const rr_ui *ui, rr_rect rect) {
    return rr_rect_holds(rr_rect_overlap(rect, ui->list.clip), ui->x, ui->y) && !ui->overlay &&
           !(ui->press.held && ui->press.dragged);
}

bool rr_add_target(rr_ui *ui, rr_rect rect, rr_action action, int64_t number) {
    *RR_PUSH(ui->targets) = (rr_target){rr_rect_overlap(rect, ui->list.clip), action, number};
    return rr_pointing(ui, rect);
}

rr_bytes rr_safe(rr_ui *ui, rr_bytes text) {
    ui->text.size = 0;
    rr_text_terminal(&ui->text, text);
    return rr_buffer_bytes(&ui->text);
}

rr_bytes rr_next_line(rr_bytes *text) {
    const uint8_t *end = memchr(text->data, '\n', text->size);
    rr_bytes line = {text->data, end ? (size_t)(end - text->data) : text->size};
    size_t used = line.size + (end != NULL);
    *text = (rr_bytes){text->data + used, text->size - used};
    return line;
}

int rr_print(rr_ui *ui, int x, int middle, rr_color color, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return rr_font_draw(ui->font, &ui->list, RR_FONT_PLAIN, x, middle, rr_bytes_of(text), color);
}

void rr_print_right(rr_ui *ui, int right, int middle, rr_color color, const char *text) {
    rr_print(ui, right - rr_font_width(ui->font, RR_FONT_PLAIN, rr_bytes_of(text)), middle, color, "%s",
             text);
}

/* About `size` bytes from one end, in whole characters. */
static rr_bytes end_of(rr_bytes text, size_t size, bool last) {
    if (!last) return rr_utf8_prefix(text, size);
    size_t skipped = text.size - size;
    while (skipped < text.size && (text.data[skipped] & 0xc0) == 0x80) skipped++;
    return (rr_bytes){text.data + skipped, text.size - skipped};
}

static rr_bytes most_that_fits(rr_ui *ui, rr_font_style style, rr_bytes text, int width, bool last) {
    size_t low = 0, high = RR_MIN(text.size, (size_t)RR_MAX(width, 0) * 2);
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (rr_font_width(ui->font, style, end_of(text, middle, last)) <= width)
            low = middle;
        else
            high = middle - 1;
    }
    return end_of(text, low, last);
}

int rr_print_fitted(rr_ui *ui, rr_rect rect, rr_font_style style, rr_color color, rr_bytes text,
                    bool keep_end) {
    int x = rect.x, middle = rect.y + rect.h / 2;
    if (text.size == 0 || rr_rect_overlap(rect, ui->list.clip).h == 0) return x;
    if (rr_font_width(ui->font, style, text) <= rect.w)
        return rr_font_draw(ui->font, &ui->list, style, x, middle, text, color);
    rr_bytes dots = rr_bytes_of(ELLIPSIS);
    rr_bytes part = most_that_fits(ui, style, text, rect.w - rr_font_width(ui->font, style, dots), keep_end);
    if (part.size == 0) return x;
    x = rr_font_draw(ui->font, &ui->list, style, x, middle, keep_end ? dots : part, color);
    return rr_font_draw(ui->font, &ui->list, style, x, middle, keep_end ? part : dots, color);
}

void rr_print_wrapped(rr_ui *ui, rr_rect *line, rr_color color, rr_bytes text) {
    do {
        rr_bytes part = most_that_fits(ui, RR_FONT_PLAIN, text, line->w, false);
        size_t word_end = part.size;
        while (part.size < text.size && word_end > part.size / 2 && !strchr(" /", part.data[word_end - 1]))
            word_end--;
        if (word_end > part.size / 2) part.size = word_end;
        rr_print_fitted(ui, *line, RR_FONT_PLAIN, color, part, false);
        line->y += line->h;
        if (part.size == 0) return;
        text = (rr_bytes){text.data + part.size, text.size - part.size};
    } while (text.size > 0);
}

int rr_button_width(rr_ui *ui, const char *label) {
    return rr_font_width(ui->font, RR_FONT_PLAIN, rr_bytes_of(label)) + rr_px(ui, 18) + rr_px(ui, 6);
}

int rr_button(rr_ui *ui, int x, int middle, const char *label, bool on, rr_action action, int64_t number) {
    const rr_theme *theme = ui->theme;
    int width = rr_button_width(ui, label), corner = rr_px(ui, 1);
    rr_rect rect = {x, middle - rr_px(ui, 11), width - rr_px(ui, 6), rr_px(ui, 22)};
    rr_color fill = on ? rr_color_mix(theme->raised, theme->accent, 70) : theme->raised;
    if (rr_add_target(ui, rect, action, number)) fill = rr_color_mix(fill, theme->text, 24);
    rr_fill(ui, (rr_rect){rect.x + corner, rect.y, rect.w - 2 * corner, rect.h}, fill);
    rr_fill(ui, (rr_rect){rect.x, rect.y + corner, rect.w, rect.h - 2 * corner}, fill);
    if (on) rr_fill(ui, (rr_rect){rect.x, rect.y + rect.h - 2 * corner, rect.w, 2 * corner}, theme->accent);
    rr_print(ui, x + rr_px(ui, 9), middle, theme->text, "%s", label);
    return x + width;
}

int rr_scrolling(rr_ui *ui, rr_column_id column, rr_rect rect) {
    rr_add_target(ui, rect, RR_AT_COLUMN, column);
    return rect.y - ui->column_scroll[column];
}

void rr_scrolled(rr_ui *ui, rr_column_id column, rr_rect rect, int64_t end) {
    int *scroll = &ui->column_scroll[column];
    int64_t height = end - rect.y + *scroll, most = RR_MAX(height - rect.h, 0);
    if (*scroll > most) {
        *scroll = (int)most;
        ui->unsettled = true;
    }
    if (most == 0 || rect.h <= 0) return;
    int thumb = RR_MAX((int)((int64_t)rect.h * rect.h / height), rr_px(ui, 16));
    int y = rect.y + (int)((int64_t)(rect.h - thumb) * *scroll / most);
    rr_fill(ui, (rr_rect){rect.x + rect.w - rr_px(ui, 3), y, rr_px(ui, 3), thumb},
            rr_color_alpha(ui->theme->muted, 130));
}

void rr_draw_progress(rr_ui *ui, rr_rect rect, const char *doing, double share) {
    share = fmin(share, 1);
    int middle = rect.y + rect.h / 2;
    rr_rect bar = {rect.x, middle - rr_px(ui, 2), rr_px(ui, 70), rr_px(ui, 4)};
    rr_fill(ui, bar, ui->theme->line);
    rr_print(ui, bar.x + bar.w + rr_px(ui, 8), middle, ui->theme->muted, "%s… %.0f%%", doing, share * 100);
    bar.w = (int)(bar.w * share);
    rr_fill(ui, bar, ui->theme->accent);
}
