#include "browser/page_font.h"

#include "base/map.h"
#include "base/text.h"

/* So many wide characters still fit across the atlas at the largest scale. */
enum { PIECE_CHARACTERS = 12, PIECE_BYTES = 4 * PIECE_CHARACTERS, MOST_PIECES = 1 << 16 };

typedef struct {
    bool measured, placed;
    int advance, left, right, top, bottom; /* in thousandths of the height */
    rr_glyph glyph;
} piece;

struct rr_page_font {
    rr_typeface typeface;
    rr_font *font;
    int size;
    rr_interner keys; /* a style's byte, then the text */
    RR_ARRAY(piece) pieces;
    RR_ARRAY(uint32_t) to_measure, to_paint;
    bool restarted;
};

static uint32_t piece_id(rr_page_font *self, rr_font_style style, rr_bytes text) {
    uint8_t key[1 + PIECE_BYTES] = {(uint8_t)style};
    memcpy(key + 1, text.data, text.size);
    uint32_t id = rr_intern(&self->keys, (rr_bytes){key, 1 + text.size});
    if (id == self->pieces.count) {
        *RR_PUSH(self->pieces) = (piece){0};
        *RR_PUSH(self->to_measure) = id;
    }
    return id;
}

/* With a pixel to spare, since small text is not large text shrunk. */
static int reach(const rr_page_font *self, int thousandths) {
    return (thousandths * self->size + 999) / 1000 + 1;
}

static rr_glyph glyph_of(rr_page_font *self, uint32_t id, bool drawn) {
    piece *known = &self->pieces.items[id];
    if (known->placed) return known->glyph;
    rr_glyph glyph = {.advance = known->advance * self->size * 64 / 1000};
    if (!drawn || known->left + known->right <= 0) return glyph;
    glyph.left = -reach(self, known->left);
    glyph.top = reach(self, known->top);
    glyph.w = RR_MAX(RR_MIN(reach(self, known->right) - glyph.left, RR_ATLAS_SIDE), 0);
    glyph.h = RR_MAX(reach(self, known->bottom) + glyph.top, 0);
    rr_font_place(self->font, &glyph);
    known->glyph = glyph;
    known->placed = true;
    if (glyph.w && glyph.h) *RR_PUSH(self->to_paint) = id;
    return glyph;
}

static rr_glyph ascii(rr_typeface *typeface, rr_font_style style, uint8_t character) {
    rr_page_font *self = (rr_page_font *)typeface;
    return glyph_of(self, piece_id(self, style, (rr_bytes){&character, 1}), true);
}

/* Emoji keep their own colours. */
static bool is_emoji(uint32_t character) {
    return character >= 0x1f000 && character < 0x1fb00;
}

static size_t put_other(rr_typeface *typeface, rr_font_style style, rr_pen *pen, rr_bytes text) {
    rr_page_font *self = (rr_page_font *)typeface;
    size_t used = 0;
    int count = 0;
    bool emoji = false;
    for (; used < text.size && count < PIECE_CHARACTERS; count++) {
        uint32_t character = 0;
        size_t size = rr_utf8_next((rr_bytes){text.data + used, text.size - used}, &character);
        if (count == 0) emoji = is_emoji(character);
        if (!rr_character_joins(character) && (character < RR_ASCII || is_emoji(character) != emoji)) break;
        used += size;
    }
    if (used == 0) return 1;
    uint32_t id = piece_id(self, style, (rr_bytes){text.data, used});
    rr_glyph glyph = glyph_of(self, id, pen->list != NULL);
    rr_pen_put(pen, &glyph, 0, 0, emoji ? ~0U : pen->color);
    /* Until the page has answered, a guess keeps the room. */
    pen->x += self->pieces.items[id].measured ? glyph.advance : count * self->size * 48;
    if (self->pieces.count > MOST_PIECES) rr_font_restart(self->font);
    return used;
}

static void forget_pieces(rr_page_font *self) {
    rr_interner_free(&self->keys);
    self->keys = (rr_interner){0};
    self->pieces.count = self->to_measure.count = self->to_paint.count = 0;
}

static void restart(rr_typeface *typeface, int size) {
    rr_page_font *self = (rr_page_font *)typeface;
    if (self->pieces.count > MOST_PIECES) forget_pieces(self);
    for (size_t id = 0; id < self->pieces.count; id++) self->pieces.items[id].placed = false;
    self->to_paint.count = 0;
    self->size = size;
    self->restarted = true;
}

static void free_page_font(rr_typeface *typeface) {
    rr_page_font *self = (rr_page_font *)typeface;
    rr_interner_free(&self->keys);
    free(self->pieces.items);
    free(self->to_measure.items);
    free(self->to_paint.items);
    free(self);
}

rr_page_font *rr_page_font_new(rr_font **font) {
    rr_page_font *self = rr_alloc(sizeof *self);
    self->typeface = (rr_typeface){restart, ascii, put_other, free_page_font};
    self->font = *font = rr_font_of(&self->typeface);
    return self;
}

void rr_page_font_forget(rr_page_font *page_font) {
    forget_pieces(page_font);
    rr_font_restart(page_font->font);
}

static int bounded(int32_t thousandths) {
    return RR_MAX(RR_MIN(thousandths, 100000), -100000);
}

void rr_page_font_learn(rr_page_font *page_font, const int32_t values[RR_PAGE_VALUES], rr_bytes text) {
    if (values[0] < 0 || values[0] >= RR_FONT_STYLES || text.size == 0 || text.size > PIECE_BYTES) return;
    if (page_font->pieces.count > MOST_PIECES) return;
    uint32_t id = piece_id(page_font, values[0], text);
    page_font->pieces.items[id] = (piece){.measured = true,
                                          .advance = RR_MAX(bounded(values[1]), 0),
                                          .left = bounded(values[2]),
                                          .right = bounded(values[3]),
                                          .top = bounded(values[4]),
                                          .bottom = bounded(values[5])};
    /* The font keeps ASCII glyphs to itself, so it may hold an empty one. */
    if (text.size == 1) rr_font_restart(page_font->font);
}

static void begin_order(const rr_page_font *self, rr_json *json, uint32_t id) {
    rr_bytes key = rr_interned(&self->keys, id);
    rr_json_array(json, NULL);
    rr_json_int(json, NULL, key.data[0]);
    rr_json_text(json, NULL, (rr_bytes){key.data + 1, key.size - 1});
}

bool rr_page_font_write_orders(rr_page_font *page_font, rr_json *json) {
    rr_json_int(json, "size", page_font->size);
    rr_json_array(json, "measure");
    for (size_t i = 0; i < page_font->to_measure.count; i++) {
        uint32_t id = page_font->to_measure.items[i];
        if (page_font->pieces.items[id].measured) continue;
        begin_order(page_font, json, id);
        rr_json_end_array(json);
    }
    rr_json_end_array(json);
    rr_json_array(json, "paint");
    for (size_t i = 0; i < page_font->to_paint.count; i++) {
        uint32_t id = page_font->to_paint.items[i];
        rr_glyph glyph = page_font->pieces.items[id].glyph;
        const int place[] = {glyph.u, glyph.v, glyph.w, glyph.h, -glyph.left, glyph.top};
        begin_order(page_font, json, id);
        for (size_t at = 0; at < RR_COUNT(place); at++) rr_json_int(json, NULL, place[at]);
        rr_json_end_array(json);
    }
    rr_json_end_array(json);
    bool restarted = page_font->restarted;
    page_font->restarted = false;
    page_font->to_measure.count = page_font->to_paint.count = 0;
    return restarted;
}
