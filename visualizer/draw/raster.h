/* Draws a list on the CPU: for SDL2 windows and for screenshots. */
#ifndef RR_DRAW_RASTER_H
#define RR_DRAW_RASTER_H

#include <stdio.h>

#include "draw/list.h"

/* `pixels` holds list->height rows that are `stride` pixels apart. */
void rr_raster(const rr_draw_list *list, rr_color *pixels, size_t stride);

/* False, with errno, on failure. */
bool rr_raster_png(const rr_draw_list *list, FILE *file);

#endif
