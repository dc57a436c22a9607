/* A picture as a list of pixel-aligned rectangles, each a flat colour or a piece of the atlas. It is all that
 * the UI produces and all that a back end has to draw, so every back end gives the same picture. */
#ifndef RR_DRAW_LIST_H
#define RR_DRAW_LIST_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"
#include "base/memory.h"

/* 0xAARRGGBB, not premultiplied. */
typedef uint32_t rr_color;

typedef struct {
    int x, y, w, h;
} rr_rect;

enum { RR_ATLAS_SIDE = 1024, RR_QUAD_FLAT = 0xffff, RR_MAX_SIDE = 16384 };

/* Glyphs and symbols. A quad's colour multiplies these pixels. */
typedef struct {
    rr_color pixels[RR_ATLAS_SIDE * RR_ATLAS_SIDE];
    uint64_t version; /* changes with the pixels */
} rr_atlas;

/* The vertex shader reads this layout. */
typedef struct {
    uint16_t x, y, w, h;
    uint16_t u, v; /* in the atlas, or RR_QUAD_FLAT */
    rr_color color;
} rr_quad;

typedef struct {
    RR_ARRAY(rr_quad) quads; /* back to front, all inside the picture */
    int width, height;
    rr_rect clip; /* later quads are cut to this; keep it inside the picture */
    const rr_atlas *atlas;
} rr_draw_list;

static inline rr_rect rr_rect_overlap(rr_rect a, rr_rect b) {
    int x = RR_MAX(a.x, b.x), y = RR_MAX(a.y, b.y);
    int right = RR_MIN(a.x + a.w, b.x + b.w), bottom = RR_MIN(a.y + a.h, b.y + b.h);
    return (rr_rect){x, y, RR_MAX(right - x, 0), RR_MAX(bottom - y, 0)};
}

static inline bool rr_rect_holds(rr_rect rect, int x, int y) {
    return x >= rect.x && x < rect.x + rect.w && y >= rect.y && y < rect.y + rect.h;
}

static inline rr_color rr_color_alpha(rr_color color, unsigned alpha) {
    return (color & 0xffffff) | alpha << 24;
}

/* An opaque colour `share` 256ths of the way from one to the other. */
static inline rr_color rr_color_mix(rr_color from, rr_color to, unsigned share) {
    uint32_t red_blue = ((from & 0xff00ff) * (256 - share) + (to & 0xff00ff) * share + 0x800080) >> 8;
    uint32_t green = ((from & 0xff00) * (256 - share) + (to & 0xff00) * share + 0x8000) >> 8;
    return 0xff000000 | (red_blue & 0xff00ff) | (green & 0xff00);
}

/* Draws the atlas from (u, v) into `rect`. */
RR_INLINE void rr_draw_image(rr_draw_list *list, rr_rect rect, int u, int v, rr_color color) {
    rr_rect cut = rr_rect_overlap(rect, list->clip);
    if (cut.w == 0 || cut.h == 0) return;
    if (u != RR_QUAD_FLAT) {
        u += cut.x - rect.x;
        v += cut.y - rect.y;
    }
    *RR_PUSH(list->quads) = (rr_quad){
        (uint16_t)cut.x, (uint16_t)cut.y, (uint16_t)cut.w, (uint16_t)cut.h, (uint16_t)u, (uint16_t)v, color};
}

RR_INLINE void rr_draw_rect(rr_draw_list *list, rr_rect rect, rr_color color) {
    rr_draw_image(list, rect, RR_QUAD_FLAT, 0, color);
}

#endif
