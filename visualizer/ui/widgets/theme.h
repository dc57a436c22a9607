/* The colours. The user's code is amber and libraries are cool and muted, a contrast of both hue and
 * lightness that holds for every kind of colour blindness. A test holds the kinds of span and the libraries
 * apart for red-green colour blindness. Whatever else matters also has a shape or a texture. */
#ifndef RR_UI_WIDGETS_THEME_H
#define RR_UI_WIDGETS_THEME_H

#include "draw/list.h"

enum { RR_LIBRARY_COLORS = 8 };

typedef struct {
    rr_color canvas, chrome, raised, line, grid;
    rr_color text, muted, accent;
    rr_color dark_ink, light_ink; /* for text on a colour */
    rr_color own, native, syscall, user_span, gc, alarm, running, ready, mark;
    rr_color libraries[RR_LIBRARY_COLORS];
} rr_theme;

extern const rr_theme rr_theme_dark, rr_theme_light;

/* The ink that reads best on a colour. */
rr_color rr_theme_ink(const rr_theme *theme, rr_color fill);

#endif
