/* Each name's colours and its label at every length, worked out once. */
#ifndef RR_UI_STYLE_H
#define RR_UI_STYLE_H

#include "ui/state.h"

void rr_styles_update(rr_ui *ui);
void rr_styles_reset(rr_ui *ui);
/* Appends a name as safe text. */
void rr_describe_name(const rr_ui *ui, rr_buffer *out, uint32_t name);
void rr_style_prepare(rr_ui *ui, uint32_t name);
rr_color rr_library_color(const rr_ui *ui, uint32_t library);
/* A bar with as much of its name as fits. */
void rr_draw_bar(rr_ui *ui, rr_rect rect, uint32_t name);
void rr_draw_label(rr_ui *ui, rr_rect rect, uint32_t name, rr_color color);
/* A name in a list, after a square of its colour. */
void rr_draw_named_line(rr_ui *ui, rr_rect line, uint32_t name);

static inline const rr_style *rr_style_of(rr_ui *ui, uint32_t name) {
    if (RR_UNLIKELY(!ui->styles.items[name].ready)) rr_style_prepare(ui, name);
    return &ui->styles.items[name];
}

#endif
