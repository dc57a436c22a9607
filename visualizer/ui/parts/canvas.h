/* The lanes that are in view, and what lies across them. */
#ifndef RR_UI_PARTS_CANVAS_H
#define RR_UI_PARTS_CANVAS_H

#include "ui/model/find.h"
#include "ui/model/units.h"
#include "ui/parts/rows.h"

typedef struct {
    rr_timeline *timeline;
    const rr_viewport *view;
    const rr_lanes *lanes;
    const rr_measure *measure;
    const rr_find *find;
    const rr_units *units;

    rr_rows rows;
    rr_tiles tiles; /* scratch */
} rr_canvas;

/* `selected` may be NULL. */
void rr_draw_canvas(rr_screen *screen, rr_canvas *canvas, const rr_place *selected);

/* The bar that was drawn under the pointer, or NULL. */
static inline const rr_place *rr_canvas_hovered(const rr_canvas *canvas) {
    return canvas->rows.hovering ? &canvas->rows.hovered : NULL;
}

void rr_canvas_free(rr_canvas *canvas);

#endif
