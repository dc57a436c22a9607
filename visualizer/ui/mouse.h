/* Turns presses, drags and the wheel into changes of the view and the selection, or into actions. */
#ifndef RR_UI_MOUSE_H
#define RR_UI_MOUSE_H

#include "ui/input.h"
#include "ui/model/lanes.h"
#include "ui/model/measure.h"
#include "ui/model/selection.h"

typedef struct {
    rr_screen *screen;
    rr_viewport *view;
    rr_lanes *lanes;
    rr_panel_layout *panel;
    rr_measure *measure;
    rr_selection *selection;

    struct {
        bool held, dragged, on_span;
        rr_place span;
        rr_target target;
        int x, y, panel_pixels;
        double from;
        int64_t scroll;
    } press;
} rr_mouse;

void rr_mouse_move(rr_mouse *mouse, int x, int y);

/* `hovered` may be NULL. With `shift`, the lanes measure a range as the ruler does. */
void rr_mouse_press(rr_mouse *mouse, const rr_place *hovered, bool shift);

/* Gives what was clicked, for the caller to do, or RR_DO_NOTHING. */
rr_target rr_mouse_release(rr_mouse *mouse);

/* While the picture is `covered`, only columns scroll. */
void rr_mouse_wheel(rr_mouse *mouse, const rr_input *input, bool covered);

static inline bool rr_mouse_dragging(const rr_mouse *mouse) {
    return mouse->press.held && mouse->press.dragged;
}

#endif
