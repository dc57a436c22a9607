/* Where a font's glyphs come from: the system's font files, or a browser. draw/font.c does the rest. */
#ifndef RR_DRAW_TYPEFACE_H
#define RR_DRAW_TYPEFACE_H

#include "base/buffer.h"
#include "draw/list.h"

typedef enum { RR_FONT_PLAIN, RR_FONT_BOLD, RR_FONT_CODE, RR_FONT_STYLES } rr_font_style;

/* The symbols come first in the atlas, and end above this row. */
enum { RR_ASCII = 128, RR_SYMBOL_ROWS = 96 };

typedef struct {
    int u, v, w, h, left, top;
    int advance; /* in 64ths of a pixel */
} rr_glyph;

/* Where the next glyph goes. With no list, text is only measured. */
typedef struct {
    rr_draw_list *list;
    int x; /* in 64ths of a pixel */
    int baseline;
    rr_color color;
} rr_pen;

typedef struct rr_typeface {
    /* The atlas has been emptied, and text is `size` pixels high from now on. */
    void (*restart)(struct rr_typeface *self, int size);
    rr_glyph (*ascii)(struct rr_typeface *self, rr_font_style style, uint8_t character);
    /* Puts the start of `text`, which is not ASCII, and moves the pen. Returns the bytes used, at least one.
     */
    size_t (*put_other)(struct rr_typeface *self, rr_font_style style, rr_pen *pen, rr_bytes text);
    void (*free)(struct rr_typeface *self);
} rr_typeface;

/* Whether the character belongs with the one before it, in whatever script. */
static inline bool rr_character_joins(uint32_t character) {
    return character == ' ' || character == 0x200d || (character >= 0xfe00 && character <= 0xfe0f);
}

/* `right` and `up` are in 64ths of a pixel. */
RR_INLINE void rr_pen_put(const rr_pen *pen, const rr_glyph *glyph, int right, int up, rr_color color) {
    if (!pen->list) return;
    rr_rect rect = {((pen->x + right + 32) >> 6) + glyph->left, pen->baseline - up / 64 - glyph->top,
                    glyph->w, glyph->h};
    rr_draw_image(pen->list, rect, glyph->u, glyph->v, color);
}

#endif
