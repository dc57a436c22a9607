/* The typeface of native windows and screenshots. Fontconfig finds a font for each character, HarfBuzz shapes
 * what is not ASCII, and FreeType draws each glyph into the atlas. */
#include <fontconfig/fontconfig.h>
#include <ft2build.h>
#include FT_FREETYPE_H
#include <hb-ft.h>
#include <math.h>

#include "base/map.h"
#include "base/text.h"
#include "draw/font.h"

/* A font file at the present size. */
typedef struct {
    bool tried;
    FT_Face outlines;
    hb_font_t *shaper;
    double shrink; /* emoji come as bitmaps of one large size */
    rr_map glyphs; /* a glyph's index to 1 + its place in system_fonts.glyphs */
} face;

/* The system's fonts from the best match down. */
typedef struct {
    FcFontSet *matches;
    face *faces;
    int first; /* the best that loads */
    rr_map face_of_character;
} family;

typedef struct {
    rr_typeface typeface;
    rr_font *font;
    FT_Library library;
    hb_buffer_t *shaped;
    family families[RR_FONT_STYLES];
    RR_ARRAY(rr_glyph) glyphs;
    int size;
} system_fonts;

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

static rr_glyph render(system_fonts *fonts, face *from, unsigned index) {
    if (FT_Load_Glyph(from->outlines, index, FT_LOAD_RENDER | FT_LOAD_TARGET_LIGHT | FT_LOAD_COLOR))
        return (rr_glyph){0};
    FT_GlyphSlot slot = from->outlines->glyph;
    double shrink = from->shrink;
    rr_glyph g = {.w = (int)(slot->bitmap.width * shrink),
                  .h = (int)(slot->bitmap.rows * shrink),
                  .left = (int)(slot->bitmap_left * shrink),
                  .top = (int)(slot->bitmap_top * shrink),
                  .advance = (int)((double)slot->advance.x * shrink)};
    rr_color *row = rr_font_place(fonts->font, &g);
    for (int y = 0; y < g.h; y++, row += RR_ATLAS_SIDE)
        for (int x = 0; x < g.w; x++) row[x] = bitmap_pixel(&slot->bitmap, x, y, shrink);
    return g;
}

static face *open_face(system_fonts *fonts, family *from, int number) {
    face *f = &from->faces[number];
    if (!f->tried) {
        f->tried = true;
        FcChar8 *path = NULL;
        int index = 0;
        FcPatternGetString(from->matches->fonts[number], FC_FILE, 0, &path);
        FcPatternGetInteger(from->matches->fonts[number], FC_INDEX, 0, &index);
        if (!path || FT_New_Face(fonts->library, (const char *)path, index, &f->outlines)) return NULL;
        f->shrink = 1;
        if (FT_IS_SCALABLE(f->outlines) || f->outlines->num_fixed_sizes == 0) {
            FT_Set_Pixel_Sizes(f->outlines, 0, (unsigned)fonts->size);
        } else {
            FT_Select_Size(f->outlines, 0);
            f->shrink = fmin(1, fonts->size * 64.0 / (double)f->outlines->available_sizes[0].y_ppem);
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

static face *face_for(system_fonts *fonts, family *from, uint32_t character) {
    int known = (int)rr_map_get(&from->face_of_character, character);
    for (int i = 0; !known && i < from->matches->nfont; i++) {
        FcCharSet *covered = NULL;
        FcPatternGetCharSet(from->matches->fonts[i], FC_CHARSET, 0, &covered);
        if (covered && FcCharSetHasChar(covered, character) && open_face(fonts, from, i)) known = i + 1;
    }
    if (!known) known = from->first + 1;
    rr_map_set(&from->face_of_character, character, (uint64_t)known);
    return open_face(fonts, from, known - 1);
}

static bool find_family(system_fonts *fonts, family *f, const char *wanted) {
    FcPattern *pattern = FcNameParse((const FcChar8 *)wanted);
    FcResult result;
    FcConfigSubstitute(NULL, pattern, FcMatchPattern);
    FcDefaultSubstitute(pattern);
    f->matches = FcFontSort(NULL, pattern, FcTrue, NULL, &result);
    FcPatternDestroy(pattern);
    if (!f->matches || f->matches->nfont == 0) return false;
    f->faces = rr_alloc((size_t)f->matches->nfont * sizeof *f->faces);
    while (f->first < f->matches->nfont && !open_face(fonts, f, f->first)) f->first++;
    return f->first < f->matches->nfont;
}

/* Shapes the start of `text` as far as one font and no ASCII but spaces goes. Returns the bytes used. */
static size_t put_shaped(rr_typeface *self, rr_font_style style, rr_pen *at, rr_bytes text) {
    system_fonts *fonts = (system_fonts *)self;
    family *f = &fonts->families[style];
    face *from = NULL;
    size_t used = 0;
    while (used < text.size) {
        uint32_t character = 0;
        size_t size = rr_utf8_next((rr_bytes){text.data + used, text.size - used}, &character);
        if (size == 0) break;
        if (!from) from = face_for(fonts, f, character);
        if (!rr_character_joins(character) && (character < RR_ASCII || face_for(fonts, f, character) != from))
            break;
        used += size;
    }
    while (used > 1 && text.data[used - 1] == ' ') used--;
    if (!from || used == 0) return 1;

    hb_buffer_clear_contents(fonts->shaped);
    hb_buffer_add_utf8(fonts->shaped, (const char *)text.data, (int)used, 0, -1);
    hb_buffer_guess_segment_properties(fonts->shaped);
    hb_shape(from->shaper, fonts->shaped, NULL, 0);
    unsigned count = 0;
    const hb_glyph_info_t *infos = hb_buffer_get_glyph_infos(fonts->shaped, &count);
    const hb_glyph_position_t *positions = hb_buffer_get_glyph_positions(fonts->shaped, &count);
    for (unsigned i = 0; i < count; i++) {
        uint64_t known = rr_map_get(&from->glyphs, infos[i].codepoint);
        if (!known) {
            rr_glyph fresh = render(fonts, from, infos[i].codepoint);
            *RR_PUSH(fonts->glyphs) = fresh;
            rr_map_set(&from->glyphs, infos[i].codepoint, known = fonts->glyphs.count);
        }
        rr_pen_put(at, &fonts->glyphs.items[known - 1], (int)(positions[i].x_offset * from->shrink),
                   (int)(positions[i].y_offset * from->shrink),
                   FT_HAS_COLOR(from->outlines) ? ~0U : at->color);
        at->x += (int)(positions[i].x_advance * from->shrink);
    }
    return used;
}

static rr_glyph render_ascii(rr_typeface *self, rr_font_style style, uint8_t character) {
    system_fonts *fonts = (system_fonts *)self;
    face *from = face_for(fonts, &fonts->families[style], character);
    return from ? render(fonts, from, FT_Get_Char_Index(from->outlines, character)) : (rr_glyph){0};
}

static void restart(rr_typeface *self, int size) {
    system_fonts *fonts = (system_fonts *)self;
    fonts->size = size;
    fonts->glyphs.count = 0;
    for (int style = 0; style < RR_FONT_STYLES; style++) close_faces(&fonts->families[style]);
}

static void free_fonts(rr_typeface *self) {
    system_fonts *fonts = (system_fonts *)self;
    for (family *f = fonts->families; f < fonts->families + RR_FONT_STYLES; f++) {
        close_faces(f);
        free(f->faces);
        rr_map_free(&f->face_of_character);
        if (f->matches) FcFontSetDestroy(f->matches);
    }
    hb_buffer_destroy(fonts->shaped);
    FT_Done_FreeType(fonts->library);
    free(fonts->glyphs.items);
    free(fonts);
}

rr_font *rr_font_new(rr_error *error) {
    /* Narrow faces first: more of a name fits in a span. */
    static const char *const wanted[RR_FONT_STYLES] = {
        "Inter,Noto Sans,Lato,Helvetica Neue,sans\\-serif",
        "Inter,Noto Sans,Lato,Helvetica Neue,sans\\-serif:bold", "monospace"};
    system_fonts *fonts = rr_alloc(sizeof *fonts);
    fonts->typeface = (rr_typeface){restart, render_ascii, put_shaped, free_fonts};
    fonts->font = rr_font_of(&fonts->typeface);
    fonts->shaped = hb_buffer_create();
    fonts->size = 1;
    bool found = FT_Init_FreeType(&fonts->library) == 0;
    for (int style = 0; found && style < RR_FONT_STYLES; style++)
        found = find_family(fonts, &fonts->families[style], wanted[style]);
    if (found) return fonts->font;
    rr_font_free(fonts->font);
    rr_fail(error, "no font is installed (Debian package fonts-dejavu-core)");
    return NULL;
}
