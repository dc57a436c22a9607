#include "draw/font.h"

#include <math.h>

#include "base/text.h"

enum { HATCH_SIDE = RR_SYMBOL_ROWS };

struct rr_font {
    rr_typeface *typeface;
    rr_glyph ascii[RR_FONT_STYLES][RR_ASCII];
    bool drawn[RR_FONT_STYLES][RR_ASCII];
    rr_glyph symbols[RR_SYMBOLS];
    int size;
    int row_x, row_y, row_height;
    bool full;
    rr_atlas atlas;
};

rr_font *rr_font_of(rr_typeface *typeface) {
    rr_font *font = rr_alloc(sizeof *font);
    font->typeface = typeface;
    return font;
}

void rr_font_free(rr_font *font) {
    if (font) font->typeface->free(font->typeface);
    free(font);
}

rr_color *rr_font_place(rr_font *font, rr_glyph *glyph) {
    if (font->row_x + glyph->w > RR_ATLAS_SIDE) {
        font->row_y += font->row_height;
        font->row_x = font->row_height = 0;
    }
    if (glyph->w > RR_ATLAS_SIDE || font->row_y + glyph->h > RR_ATLAS_SIDE) {
        font->full = true;
        glyph->w = glyph->h = 0;
        return font->atlas.pixels;
    }
    glyph->u = font->row_x;
    glyph->v = font->row_y;
    font->row_x += glyph->w;
    font->row_height = RR_MAX(font->row_height, glyph->h);
    font->atlas.version++;
    return font->atlas.pixels + (size_t)glyph->v * RR_ATLAS_SIDE + glyph->u;
}

void rr_font_restart(rr_font *font) {
    font->full = true;
}

/* Whether the point, with both axes from -1 to 1, is inside the symbol. */
static bool symbol_covers(rr_symbol symbol, double x, double y) {
    switch (symbol) {
    case RR_SYMBOL_DOWN: return y > -0.7 && fabs(x) < (0.9 - y) * 0.6;
    case RR_SYMBOL_UP: return y < 0.7 && fabs(x) < (0.9 + y) * 0.6;
    case RR_SYMBOL_RIGHT: return x > -0.7 && fabs(y) < (0.9 - x) * 0.6;
    case RR_SYMBOL_DIAMOND: return fabs(x) + fabs(y) < 1.05;
    case RR_SYMBOL_DOT: return x * x + y * y < 0.8;
    default: return fmod((x + y + 2) * HATCH_SIDE / 2, 6) < 1.8;
    }
}

static rr_glyph render_symbol(rr_font *font, rr_symbol symbol) {
    int side = symbol == RR_SYMBOL_HATCH ? HATCH_SIDE : font->size * 3 / 4;
    rr_glyph g = {.w = side, .h = side};
    rr_color *row = rr_font_place(font, &g);
    for (int y = 0; y < g.h; y++, row += RR_ATLAS_SIDE) {
        for (int x = 0; x < g.w; x++) {
            unsigned hits = 0;
            for (int i = 0; i < 16; i++)
                hits += symbol_covers(symbol, (x + ((i & 3) + 0.5) / 4) * 2 / side - 1,
                                      (y + ((i >> 2) + 0.5) / 4) * 2 / side - 1);
            row[x] = rr_color_alpha(0xffffff, hits * 255 / 16);
        }
    }
    return g;
}

const rr_atlas *rr_font_begin(rr_font *font, int size) {
    if (size == font->size && !font->full) return &font->atlas;
    font->size = size;
    font->full = false;
    font->row_x = font->row_y = font->row_height = 0;
    for (int symbol = 0; symbol < RR_SYMBOLS; symbol++) font->symbols[symbol] = render_symbol(font, symbol);
    memset(font->drawn, 0, sizeof font->drawn);
    font->typeface->restart(font->typeface, size);
    return &font->atlas;
}

static int put_text(rr_font *font, rr_font_style style, rr_pen at, rr_bytes text) {
    rr_typeface *typeface = font->typeface;
    int limit = (at.list ? at.list->clip.x + at.list->clip.w : RR_MAX_SIDE) * 64;
    for (size_t i = 0; i < text.size && at.x < limit;) {
        uint8_t byte = text.data[i];
        if (byte >= RR_ASCII) {
            rr_bytes rest = rr_utf8_prefix((rr_bytes){text.data + i, text.size - i}, 1024);
            i += typeface->put_other(typeface, style, &at, rest);
            continue;
        }
        if (RR_UNLIKELY(!font->drawn[style][byte])) {
            font->ascii[style][byte] = typeface->ascii(typeface, style, byte);
            font->drawn[style][byte] = true;
        }
        rr_pen_put(&at, &font->ascii[style][byte], 0, 0, at.color);
        at.x += font->ascii[style][byte].advance;
        i++;
    }
    return (at.x + 63) >> 6;
}

int rr_font_width(rr_font *font, rr_font_style style, rr_bytes text) {
    return put_text(font, style, (rr_pen){0}, text);
}

int rr_font_draw(rr_font *font, rr_draw_list *list, rr_font_style style, int x, int middle, rr_bytes text,
                 rr_color color) {
    return put_text(font, style, (rr_pen){list, x * 64, middle + (font->size * 3 + 4) / 8, color}, text);
}

void rr_font_symbol(rr_font *font, rr_draw_list *list, rr_symbol symbol, int x, int y, rr_color color) {
    const rr_glyph *g = &font->symbols[symbol];
    rr_draw_image(list, (rr_rect){x - g->w / 2, y - g->h / 2, g->w, g->h}, g->u, g->v, color);
}

void rr_font_hatch(rr_font *font, rr_draw_list *list, rr_rect rect, rr_color color) {
    const rr_glyph *g = &font->symbols[RR_SYMBOL_HATCH];
    rect = rr_rect_overlap(rect, list->clip);
    /* The pattern is fixed to the picture, so that neighbouring rectangles line up. */
    for (int y = rect.y - rect.y % HATCH_SIDE; y < rect.y + rect.h; y += HATCH_SIDE) {
        for (int x = rect.x - rect.x % HATCH_SIDE; x < rect.x + rect.w; x += HATCH_SIDE) {
            rr_rect piece = rr_rect_overlap(rect, (rr_rect){x, y, HATCH_SIDE, HATCH_SIDE});
            rr_draw_image(list, piece, g->u + piece.x - x, g->v + piece.y - y, color);
        }
    }
}
