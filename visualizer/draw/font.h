/* Text and symbols for draw lists. Fontconfig finds a font for each character, HarfBuzz shapes what is not
 * ASCII, and FreeType draws each glyph once into the atlas. Text is valid UTF-8. */
#ifndef RR_DRAW_FONT_H
#define RR_DRAW_FONT_H

#include "base/buffer.h"
#include "base/error.h"
#include "draw/list.h"

typedef enum { RR_FONT_PLAIN, RR_FONT_BOLD, RR_FONT_CODE, RR_FONT_STYLES } rr_font_style;

/* Drawn here rather than taken from a font, so that they look the same on every system. */
typedef enum {
    RR_SYMBOL_DOWN,
    RR_SYMBOL_UP,
    RR_SYMBOL_RIGHT,
    RR_SYMBOL_DIAMOND,
    RR_SYMBOL_DOT,
    RR_SYMBOL_HATCH,
    RR_SYMBOLS
} rr_symbol;

typedef struct rr_font rr_font;

/* NULL if the system has no font. */
rr_font *rr_font_new(rr_error *error);
void rr_font_free(rr_font *font);

/* Call before each picture, with the height of its text in pixels. */
const rr_atlas *rr_font_begin(rr_font *font, int size);

int rr_font_width(rr_font *font, rr_font_style style, rr_bytes text);

/* Draws one line from `x`, centred on the height `middle`. Returns where it ends. */
int rr_font_draw(rr_font *font, rr_draw_list *list, rr_font_style style, int x, int middle, rr_bytes text,
                 rr_color color);

/* Draws a symbol centred on a point. */
void rr_font_symbol(rr_font *font, rr_draw_list *list, rr_symbol symbol, int x, int y, rr_color color);

/* Covers a rectangle with diagonal lines. */
void rr_font_hatch(rr_font *font, rr_draw_list *list, rr_rect rect, rr_color color);

#endif
