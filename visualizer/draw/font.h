/* Text and symbols for draw lists. Each glyph is drawn once into the atlas. Text is valid UTF-8. */
#ifndef RR_DRAW_FONT_H
#define RR_DRAW_FONT_H

#include "base/error.h"
#include "draw/typeface.h"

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

/* With the system's fonts. NULL if it has none. */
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

/* The rest is for typefaces. */

/* The font takes over the typeface. */
rr_font *rr_font_of(rr_typeface *typeface);

/* Finds room for the glyph and gives its first pixel. If there is none, the glyph becomes empty, and so does
 * the atlas before the next picture. */
rr_color *rr_font_place(rr_font *font, rr_glyph *glyph);

/* Empties the atlas before the next picture. */
void rr_font_restart(rr_font *font);

#endif
