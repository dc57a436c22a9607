#include "browser/picture.h"

#include <zlib.h>

enum { WORDS = sizeof(rr_quad) / sizeof(uint16_t) };

static void write_head(rr_buffer *out, const rr_draw_list *list, rr_page_font *font) {
    uint32_t size = 0;
    rr_buffer_append(out, &size, sizeof size);
    rr_json json = {.out = out};
    rr_json_object(&json, NULL);
    rr_json_int(&json, "width", list->width);
    rr_json_int(&json, "height", list->height);
    size_t rows = rr_page_font_write_orders(font, &json) ? RR_SYMBOL_ROWS : 0;
    rr_json_int(&json, "rows", (int64_t)rows);
    rr_json_end_object(&json);
    while (out->size % 4) rr_buffer_byte(out, ' ');
    size = (uint32_t)(out->size - sizeof size);
    memcpy(out->data, &size, sizeof size);
    rr_buffer_append(out, list->atlas->pixels, rows * RR_ATLAS_SIDE * sizeof(rr_color));
}

static void write_quads(rr_buffer *out, const rr_draw_list *list) {
    size_t count = list->quads.count;
    uint16_t *columns = (uint16_t *)rr_buffer_reserve(out, count * sizeof(rr_quad)), last[WORDS] = {0};
    for (size_t i = 0; i < count; i++) {
        uint16_t words[WORDS];
        memcpy(words, &list->quads.items[i], sizeof words);
        for (size_t word = 0; word < WORDS; word++) columns[word * count + i] = words[word] - last[word];
        memcpy(last, words, sizeof last);
    }
    out->size += count * sizeof(rr_quad);
}

rr_bytes rr_picture_pack(rr_picture_packer *packer, const rr_draw_list *list, rr_page_font *font) {
    rr_buffer *plain = &packer->plain;
    plain->size = 0;
    write_head(plain, list, font);
    write_quads(plain, list);
    uLongf size = compressBound(plain->size);
    uint8_t *packed = rr_buffer_reserve(&packer->packed, size);
    return (rr_bytes){packed,
                      compress2(packed, &size, plain->data, plain->size, Z_BEST_SPEED) == Z_OK ? size : 0};
}
