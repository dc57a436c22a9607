#include "ui/widgets/print.h"

#include <stdarg.h>
#include <stdio.h>

static const char ELLIPSIS[] = "…";

rr_bytes rr_safe(rr_screen *screen, rr_bytes text) {
    screen->text.size = 0;
    rr_text_terminal(&screen->text, text);
    return rr_buffer_bytes(&screen->text);
}

rr_bytes rr_next_line(rr_bytes *text) {
    const uint8_t *end = memchr(text->data, '\n', text->size);
    rr_bytes line = {text->data, end ? (size_t)(end - text->data) : text->size};
    size_t used = line.size + (end != NULL);
    *text = (rr_bytes){text->data + used, text->size - used};
    return line;
}

int rr_print(rr_screen *screen, int x, int middle, rr_color color, const char *format, ...) {
    char text[256];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    return rr_font_draw(screen->font, &screen->list, RR_FONT_PLAIN, x, middle, rr_bytes_of(text), color);
}

void rr_print_right(rr_screen *screen, int right, int middle, rr_color color, const char *text) {
    rr_print(screen, right - rr_font_width(screen->font, RR_FONT_PLAIN, rr_bytes_of(text)), middle, color,
             "%s", text);
}

/* About `size` bytes from one end, in whole characters. */
static rr_bytes end_of(rr_bytes text, size_t size, bool last) {
    if (!last) return rr_utf8_prefix(text, size);
    size_t skipped = text.size - size;
    while (skipped < text.size && (text.data[skipped] & 0xc0) == 0x80) skipped++;
    return (rr_bytes){text.data + skipped, text.size - skipped};
}

static rr_bytes most_that_fits(rr_screen *screen, rr_font_style style, rr_bytes text, int width, bool last) {
    size_t low = 0, high = RR_MIN(text.size, (size_t)RR_MAX(width, 0) * 2);
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (rr_font_width(screen->font, style, end_of(text, middle, last)) <= width)
            low = middle;
        else
            high = middle - 1;
    }
    return end_of(text, low, last);
}

int rr_print_fitted(rr_screen *screen, rr_rect rect, rr_font_style style, rr_color color, rr_bytes text,
                    bool keep_end) {
    int x = rect.x, middle = rect.y + rect.h / 2;
    if (text.size == 0 || rr_rect_overlap(rect, screen->list.clip).h == 0) return x;
    if (rr_font_width(screen->font, style, text) <= rect.w)
        return rr_font_draw(screen->font, &screen->list, style, x, middle, text, color);
    rr_bytes dots = rr_bytes_of(ELLIPSIS);
    rr_bytes part =
        most_that_fits(screen, style, text, rect.w - rr_font_width(screen->font, style, dots), keep_end);
    if (part.size == 0) return x;
    x = rr_font_draw(screen->font, &screen->list, style, x, middle, keep_end ? dots : part, color);
    return rr_font_draw(screen->font, &screen->list, style, x, middle, keep_end ? part : dots, color);
}

void rr_print_wrapped(rr_screen *screen, rr_rect *line, rr_color color, rr_bytes text) {
    do {
        rr_bytes part = most_that_fits(screen, RR_FONT_PLAIN, text, line->w, false);
        size_t word_end = part.size;
        while (part.size < text.size && word_end > part.size / 2 && !strchr(" /", part.data[word_end - 1]))
            word_end--;
        if (word_end > part.size / 2) part.size = word_end;
        rr_print_fitted(screen, *line, RR_FONT_PLAIN, color, part, false);
        line->y += line->h;
        if (part.size == 0) return;
        text = (rr_bytes){text.data + part.size, text.size - part.size};
    } while (text.size > 0);
}
