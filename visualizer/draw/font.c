#include "draw/font.h"

#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include <hb-ft.h>
#include <math.h>

#include "base/map.h"
#include "base/text.h"

enum { HATCH_SIDE = 96, ASCII = 128 };

typedef struct {
    int u, v, w, h, left, top;
    int advance; /* in 64ths of a pixel */
} glyph;

/* A font file at the present size. */
typedef struct {
    bool tried;
    FT_Face outlines;
    hb_font_t *shaper;
    double shrink; /* emoji come as bitmaps of one large size */
    rr_map glyphs; /* a glyph's index to 1 + its place in rr_font.glyphs */
} face;

/* The system's fonts from the best match down. */
typedef struct {
    FcFontSet *matches;
    face *faces;
    int first; /* the best that loads */
    rr_map face_of_character;
    glyph ascii[ASCII];
    bool drawn[ASCII];
} family;

struct rr_font {
    FT_Library library;
    hb_buffer_t *shaped;
    family families[RR_FONT_STYLES];
    RR_ARRAY(glyph) glyphs;
    glyph symbols[RR_SYMBOLS];
    int size;
    int shelf_x, shelf_y, shelf_height;
    bool full;
    rr_atlas atlas;
};

/* Finds room for the glyph and gives its first pixel. A full atlas is emptied before the next picture. */
static rr_color *place(rr_font *font, glyph *g) {
    if (font->shelf_x + g->w > RR_ATLAS_SIDE) {
        font->shelf_y += font->shelf_height;
        font->shelf_x = font->shelf_height = 0;
    }
    if (g->w > RR_ATLAS_SIDE || font->shelf_y + g->h > RR_ATLAS_SIDE) {
        font->full = true;
        g->w = g->h = 0;
        return font->atlas.pixels;
    }
    g->u = font->shelf_x;
    g->v = font->shelf_y;
    font->shelf_x += g->w;
    font->shelf_height = RR_MAX(font->shelf_height, g->h);
    font->atlas.version++;
    return font->atlas.pixels + (size_t)g->v * RR_ATLAS_SIDE + g->u;
}

/* The mean of the bitmap's pixels that shrink into the one at (x, y). */
static rr_color bitmap_pixel(const FT_Bitmap *bitmap, int x, int y, double shrink) {
    const uint8_t *line = bitmap->buffer + (ptrdiff_t)(y / shrink) * bitmap->pitch;
    int column = (int)(x / shrink);
    if (bitmap->pixel_mode == FT_PIXEL_MODE_MONO) return line[column / 8] & 0x80 >> column % 8 ? ~0U : 0;
    /* Blending is not gamma-correct, which thins small text unless its edges are strengthened. */
    if (bitmap->pixel_mode != FT_PIXEL_MODE_BGRA)
        return rr_color_alpha(0xffffff, (unsigned)(255 * pow(line[column] / 255.0, 0.75)));
    unsigned sums[4] = {0}, count = 0;
    for (int row = (int)(y / shrink); row < (y + 1) / shrink && row < (int)bitmap->rows; row++)
        for (int at = (int)(x / shrink); at < (x + 1) / shrink && at < (int)bitmap->width; at++, count++)
            for (int channel = 0; channel < 4; channel++)
                sums[channel] += bitmap->buffer[row * bitmap->pitch + at * 4 + channel];
    if (sums[3] == 0 || count == 0) return 0;
    rr_color color = sums[3] / count << 24;
    for (int channel = 0; channel < 3; channel++)
        color |= RR_MIN(sums[channel] * 255 / sums[3], 255) << 8 * channel;
    return color;
}

static glyph render(rr_font *font, face *from, unsigned index) {
    if (FT_Load_Glyph(from->outlines, index, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT | FT_LOAD_COLOR))
        return (glyph){0};
    FT_GlyphSlot slot = from->outlines->glyph;
    double shrink = from->shrink;
    glyph g = {.w = (int)(slot->bitmap.width * shrink),
               .h = (int)(slot->bitmap.rows * shrink),
               .left = (int)(slot->bitmap_left * shrink),
               .top = (int)(slot->bitmap_top * shrink),
               .advance = (int)((double)slot->advance.x * shrink)};
    rr_color *row = place(font, &g);
    for (int y = 0; y < g.h; y++, row += RR_ATLAS_SIDE)
        for (int x = 0; x < g.w; x++) row[x] = bitmap_pixel(&slot->bitmap, x, y, shrink);
    return g;
}

static face *open_face(rr_font *font, family *from, int number) {
    face *f = &from->faces[number];
    if (!f->tried) {
        f->tried = true;
        FcChar8 *path = NULL;
        int index = 0;
        FcPatternGetString(from->matches->fonts[number], FC_FILE, 0, &path);
        FcPatternGetInteger(from->matches->fonts[number], FC_INDEX, 0, &index);
        if (!path || FT_New_Face(font->library, (const char *)path, index, &f->outlines)) return NULL;
        f->shrink = 1;
        if (FT_IS_SCALABLE(f->outlines) || f->outlines->num_fixed_sizes == 0) {
            FT_Set_Pixel_Sizes(f->outlines, 0, (unsigned)font->size);
        } else {
            FT_Select_Size(f->outlines, 0);
            f->shrink = fmin(1, font->size * 64.0 / (double)f->outlines->available_sizes[0].y_ppem);
        }
        f->shaper = hb_ft_font_create_referenced(f->outlines);
        hb_ft_font_set_load_flags(f->shaper, FT_LOAD_TARGET_LIGHT | FT_LOAD_COLOR);
    }
    return f->outlines ? f : NULL;
}

static void close_faces(family *from) {
    for (int i = 0; from->faces && i < from->matches->nfont; i++) {
        hb_font_destroy(from->faces[i].shaper);
        if (from->faces[i].outlines) FT_Done_Face(from->faces[i].outlines);
        rr_map_free(&from->faces[i].glyphs);
        from->faces[i] = (face){0};
    }
}

static face *face_for(rr_font *font, family *from, uint32_t character) {
    int known = (int)rr_map_get(&from->face_of_character, character);
    for (int i = 0; !known && i < from->matches->nfont; i++) {
        FcCharSet *covered = NULL;
        FcPatternGetCharSet(from->matches->fonts[i], FC_CHARSET, 0, &covered);
        if (covered && FcCharSetHasChar(covered, character) && open_face(font, from, i)) known = i + 1;
    }
    if (!known) known = from->first + 1;
    rr_map_set(&from->face_of_character, character, (uint64_t)known);
    return open_face(font, from, known - 1);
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

static glyph render_symbol(rr_font *font, rr_symbol symbol) {
    int side = symbol == RR_SYMBOL_HATCH ? HATCH_SIDE : font->size * 3 / 4;
    glyph g = {.w = side, .h = side};
    rr_color *row = place(font, &g);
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
    font->shelf_x = font->shelf_y = font->shelf_height = 0;
    font->glyphs.count = 0;
    for (int symbol = 0; symbol < RR_SYMBOLS; symbol++) font->symbols[symbol] = render_symbol(font, symbol);
    for (family *f = font->families; f < font->families + RR_FONT_STYLES; f++) {
        close_faces(f);
        memset(f->drawn, 0, sizeof f->drawn);
    }
    return &font->atlas;
}

static bool find_family(rr_font *font, family *f, const char *wanted) {
    FcPattern *pattern = FcNameParse((const FcChar8 *)wanted);
    FcResult result;
    FcConfigSubstitute(NULL, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    f->matches = FcFontSort(NULL, pattern, FcTrue, NULL, &result);
    FcPatternDestroy(pattern);
    if (!f->matches || f->matches->nfont == 0) return false;
    f->faces = rr_alloc((size_t)f->matches->nfont * sizeof *f->faces);
    while (f->first < f->matches->nfont && !open_face(font, f, f->first)) f->first++;
    return f->first < f->matches->nfont;
}

rr_font *rr_font_new(rr_error *error) {
    /* Narrow faces first: more of a name fits in a span. */
    static const char *const wanted[RR_FONT_STYLES] = {
        "Inter,Noto Sans,Lato,Helvetica Neue,sans\\-serif",
        "Inter,Noto Sans,Lato,Helvetica Neue,sans\\-serif:bold", "monospace"};
    rr_font *font = rr_alloc(sizeof *font);
    font->shaped = hb_buffer_create();
    font->size = 1;
    bool found = FT_Init_FreeType(&font->library) == 0;
    for (int style = 0; found && style < RR_FONT_STYLES; style++)
        found = find_family(font, &font->families[style], wanted[style]);
    if (found) return font;
    rr_font_free(font);
    rr_fail(error, "no font is installed (Debian package fonts-dejavu-core)");
    return NULL;
}

void rr_font_free(rr_font *font) {
    if (!font) return;
    for (family *f = font->families; f < font->families + RR_FONT_STYLES; f++) {
        close_faces(f);
        free(f->faces);
        rr_map_free(&f->face_of_character);
        if (f->matches) FcFontSetDestroy(f->matches);
    }
    hb_buffer_destroy(font->shaped);
    FT_Done_FreeType(font->library);
    free(font->glyphs.items);
    free(font);
}

/* Where the next glyph goes. With no list, text is only measured. */
typedef struct {
    rr_draw_list *list;
    int x; /* in 64ths of a pixel */
    int baseline;
    rr_color color;
} pen;

RR_INLINE void put(const pen *at, const glyph *g, int right, int up, rr_color color) {
    if (!at->list) return;
    rr_rect rect = {((at->x + right + 32) >> 6) + g->left, at->baseline - up / 64 - g->top, g->w, g->h};
    rr_draw_image(at->list, rect, g->u, g->v, color);
}

static bool joins(uint32_t character) {
    return character == ' ' || character == 0x200d || (character >= 0xfe00 && character <= 0xfe0f);
}

/* Shapes the start of `text` as far as one font and no ASCII but spaces goes. Returns the bytes used. */
static size_t put_shaped(rr_font *font, family *f, pen *at, rr_bytes text) {
    face *from = NULL;
    size_t used = 0;
    while (used < text.size) {
        uint32_t character = 0;
        size_t size = rr_utf8_next((rr_bytes){text.data + used, text.size - used}, &character);
        if (size == 0) break;
        if (!from) from = face_for(font, f, character);
        if (!joins(character) && (character < ASCII || face_for(font, f, character) != from)) break;
        used += size;
    }
    while (used > 1 && text.data[used - 1] == ' ') used--;
    if (!from || used == 0) return 1;

    hb_buffer_clear_contents(font->shaped);
    hb_buffer_add_utf8(font->shaped, (const char *)text.data, (int)used, 0, -1);
    hb_buffer_guess_segment_properties(font->shaped);
    hb_shape(from->shaper, font->shaped, NULL, 0);
    unsigned count = 0;
    const hb_glyph_info_t *infos = hb_buffer_get_glyph_infos(font->shaped, &count);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(font->shaped, &count);
    for (unsigned i = 0; i < count; i++) {
        uint64_t known = rr_map_get(&from->glyphs, infos[i].codepoint);
        if (!known) {
            glyph fresh = render(font, from, infos[i].codepoint);
            *RR_PUSH(font->glyphs) = fresh;
            rr_map_set(&from->glyphs, infos[i].codepoint, known = font->glyphs.count);
        }
        put(at, &font->glyphs.items[known - 1], (int)(positions[i].x_offset * from->shrink),
            (int)(positions[i].y_offset * from->shrink), FT_HAS_COLOR(from->outlines) ? ~0U : at->color);
        at->x += (int)(positions[i].x_advance * from->shrink);
    }
    return used;
}

static RR_NOINLINE void render_ascii(rr_font *font, family *f, uint8_t character) {
    face *from = face_for(font, f, character);
    f->ascii[character] =
        from ? render(font, from, FT_Get_Char_Index(from->outlines, character)) : (glyph){0};
    f->drawn[character] = true;
}

static int put_text(rr_font *font, rr_font_style style, pen at, rr_bytes text) {
    family *f = &font->families[style];
    int limit = (at.list ? at.list->clip.x + at.list->clip.w : RR_MAX_SIDE) * 64;
    for (size_t i = 0; i < text.size && at.x < limit;) {
        if (text.data[i] >= ASCII) {
            i += put_shaped(font, f, &at, rr_utf8_prefix((rr_bytes){text.data + i, text.size - i}, 1024));
            continue;
        }
        if (RR_UNLIKELY(!f->drawn[text.data[i]])) render_ascii(font, f, text.data[i]);
        const glyph *g = &f->ascii[text.data[i++]];
        put(&at, g, 0, 0, at.color);
        at.x += g->advance;
    }
    return (at.x + 63) >> 6;
}

int rr_font_width(rr_font *font, rr_font_style style, rr_bytes text) {
    return put_text(font, style, (pen){0}, text);
}

int rr_font_draw(rr_font *font, rr_draw_list *list, rr_font_style style, int x, int middle, rr_bytes text,
                 rr_color color) {
    return put_text(font, style, (pen){list, x * 64, middle + (font->size * 3 + 4) / 8, color}, text);
}

void rr_font_symbol(rr_font *font, rr_draw_list *list, rr_symbol symbol, int x, int y, rr_color color) {
    const glyph *g = &font->symbols[symbol];
    rr_draw_image(list, (rr_rect){x - g->w / 2, y - g->h / 2, g->w, g->h}, g->u, g->v, color);
}

void rr_font_hatch(rr_font *font, rr_draw_list *list, rr_rect rect, rr_color color) {
    const glyph *g = &font->symbols[RR_SYMBOL_HATCH];
    rect = rr_rect_overlap(rect, list->clip);
    /* The pattern is fixed to the picture, so that neighbouring rectangles line up. */
    for (int y = rect.y - rect.y % HATCH_SIDE; y < rect.y + rect.h; y += HATCH_SIDE) {
        for (int x = rect.x - rect.x % HATCH_SIDE; x < rect.x + rect.w; x += HATCH_SIDE) {
            rr_rect piece = rr_rect_overlap(rect, (rr_rect){x, y, HATCH_SIDE, HATCH_SIDE});
            rr_draw_image(list, piece, g->u + piece.x - x, g->v + piece.y - y, color);
        }
    }
}
