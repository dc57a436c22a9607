#include "ui/parts/legend.h"

#include <stddef.h>

#include "ui/widgets/print.h"

typedef enum { SOLID, HOLLOW, THIN, HATCHED, FRAYED, FADED, DASHED, TRIANGLE, DIAMOND, DOT } look;

/* Those with no short form are only in the help. */
static const struct {
    const char *brief, *full;
    size_t color;
    look look;
} legend[] = {
    {"your code", "Your code", offsetof(rr_theme, own), SOLID},
    {NULL, "A gem or standard library, each in its colour", offsetof(rr_theme, libraries), SOLID},
    {"C", "A method written in C, or built into Ruby", offsetof(rr_theme, native), SOLID},
    {"sampled", "A sampled frame, whose times are estimates", offsetof(rr_theme, own), DASHED},
    {"system call", "A system call", offsetof(rr_theme, syscall), HOLLOW},
    {NULL, "Rrtrace.span", offsetof(rr_theme, user_span), SOLID},
    {"GC", "GC, shaded across its process's lanes", offsetof(rr_theme, gc), SOLID},
    {"running", "The thread is running", offsetof(rr_theme, running), SOLID},
    {"waits for GVL", "The thread waits for the GVL", offsetof(rr_theme, ready), THIN},
    {"raise", "An exception was raised", offsetof(rr_theme, alarm), TRIANGLE},
    {"mark", "Rrtrace.mark", offsetof(rr_theme, mark), DIAMOND},
    {NULL, "A rescue, a definition or an assignment", offsetof(rr_theme, accent), DOT},
    {"gap", "Records were lost, or the program waited for the tracer", offsetof(rr_theme, alarm), HATCHED},
    {NULL, "The span's true start or end was not recorded", offsetof(rr_theme, own), FRAYED},
    {NULL, "The fiber is switched out", offsetof(rr_theme, own), FADED},
};

static int draw_key(rr_screen *screen, int x, int middle, look shape, rr_color color, rr_bytes label) {
    int side = rr_px(screen, 10);
    rr_rect box = {x, middle - side / 2, side, side};
    switch (shape) {
    case SOLID:
    case FRAYED: rr_fill(screen, box, color); break;
    case HOLLOW: rr_outline(screen, box, rr_px(screen, 1), color); break;
    case THIN: rr_fill(screen, (rr_rect){x, middle - side / 5, side, side * 2 / 5}, color); break;
    case HATCHED: rr_font_hatch(screen->font, &screen->list, box, color); break;
    case FADED: rr_fill(screen, box, rr_color_alpha(color, 80)); break;
    case DASHED:
        rr_fill(screen, box, rr_color_alpha(color, 80));
        rr_font_hatch(screen->font, &screen->list, (rr_rect){x, box.y + side * 4 / 5, side, side / 5}, color);
        break;
    default:
        rr_font_symbol(screen->font, &screen->list,
                       shape == TRIANGLE  ? RR_SYMBOL_UP
                       : shape == DIAMOND ? RR_SYMBOL_DIAMOND
                                          : RR_SYMBOL_DOT,
                       x + side / 2, middle, color);
    }
    if (shape == FRAYED) rr_font_hatch(screen->font, &screen->list, box, screen->theme->canvas);
    return rr_font_draw(screen->font, &screen->list, RR_FONT_PLAIN, x + side * 3 / 2, middle, label,
                        screen->theme->muted) +
           side * 3 / 2;
}

static int draw_entry(rr_screen *screen, size_t entry, int x, int middle, bool long_form) {
    const char *label = long_form ? legend[entry].full : legend[entry].brief;
    rr_color color;
    memcpy(&color, (const char *)screen->theme + legend[entry].color, sizeof color);
    return label ? draw_key(screen, x, middle, legend[entry].look, color, rr_bytes_of(label)) : x;
}

/* Names the libraries that fill most of the view. */
static int draw_libraries(rr_screen *screen, rr_styles *styles, int x, int middle, int limit) {
    uint64_t *pixels = styles->library_pixels.items;
    while (x < limit) {
        uint32_t most = 0;
        for (uint32_t i = RR_FIRST_LIBRARY; i < styles->library_pixels.count; i++)
            if (pixels[i] > (most ? pixels[most] : 0)) most = i;
        if (!most) break;
        pixels[most] = 0;
        x = draw_key(screen, x, middle, SOLID, rr_library_color(styles, most),
                     rr_safe(screen, rr_interned(&styles->libraries, most - RR_FIRST_LIBRARY)));
    }
    return x;
}

void rr_draw_short_legend(rr_screen *screen, rr_styles *styles, int x, int middle, int right) {
    x = draw_entry(screen, 0, x, middle, false);
    x = draw_libraries(screen, styles, x, middle, RR_MAX(right - rr_px(screen, 740), right / 5));
    for (size_t entry = 1; entry < RR_COUNT(legend); entry++) x = draw_entry(screen, entry, x, middle, false);
}

int rr_draw_full_legend(rr_screen *screen, rr_rect line) {
    for (size_t entry = 0; entry < RR_COUNT(legend); entry++, line.y += line.h)
        draw_entry(screen, entry, line.x, line.y + line.h / 2, true);
    return line.y;
}
