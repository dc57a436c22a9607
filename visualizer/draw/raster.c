#include "draw/raster.h"

#include <png.h>
#include <string.h>

static inline unsigned share_of(unsigned alpha) {
    return alpha + (alpha >> 7);
}

static inline rr_color multiply(rr_color a, rr_color b) {
    rr_color product = 0;
    for (unsigned shift = 0; shift < 32; shift += 8)
        product |= ((a >> shift & 255) * share_of(b >> shift & 255) >> 8) << shift;
    return product;
}

static void fill(const rr_quad *quad, rr_color *row, size_t stride) {
    rr_color color = quad->color;
    unsigned share = share_of(color >> 24), width = quad->w;
    for (unsigned y = quad->h; y > 0; y--, row += stride) {
        if (share < 256) {
            for (unsigned x = 0; x < width; x++) row[x] = rr_color_mix(row[x], color, share);
            continue;
        }
        unsigned x = 0;
        /* In fours, which -O2 turns into vector stores. */
        for (rr_color *at = row; x + 4 <= width; x += 4, at += 4) at[0] = at[1] = at[2] = at[3] = color;
        for (; x < width; x++) row[x] = color;
    }
}

static void blit(const rr_quad *quad, const rr_atlas *atlas, rr_color *row, size_t stride) {
    const rr_color *source = &atlas->pixels[quad->v * RR_ATLAS_SIDE + quad->u];
    for (unsigned y = quad->h; y > 0; y--, row += stride, source += RR_ATLAS_SIDE) {
        for (unsigned x = 0; x < quad->w; x++) {
            if (source[x] >> 24 == 0) continue;
            rr_color color = multiply(quad->color, source[x]);
            row[x] = rr_color_mix(row[x], color, share_of(color >> 24));
        }
    }
}

void rr_raster(const rr_draw_list *list, rr_color *pixels, size_t stride) {
    for (size_t i = 0; i < list->quads.count; i++) {
        const rr_quad *quad = &list->quads.items[i];
        rr_color *corner = pixels + quad->y * stride + quad->x;
        if (quad->u == RR_QUAD_FLAT)
            fill(quad, corner, stride);
        else
            blit(quad, list->atlas, corner, stride);
    }
}

bool rr_raster_png(const rr_draw_list *list, FILE *file) {
    size_t count = (size_t)list->width * (size_t)list->height;
    rr_color *pixels = rr_alloc(count * sizeof *pixels);
    rr_raster(list, pixels, (size_t)list->width);
    /* The picture is opaque, so three bytes of each pixel are enough. */
    for (size_t i = 0; i < count; i++) memmove((uint8_t *)pixels + i * 3, &pixels[i], 3);
    png_image image = {.version = PNG_IMAGE_VERSION,
                       .width = (uint32_t)list->width,
                       .height = (uint32_t)list->height,
                       .format = PNG_FORMAT_BGR};
    bool written = png_image_write_to_stdio(&image, file, 0, pixels, 0, NULL);
    free(pixels);
    return written && fflush(file) == 0;
}
