/* Each name's colours and its label at every length, worked out once. */
#ifndef RR_UI_PARTS_STYLE_H
#define RR_UI_PARTS_STYLE_H

#include "base/map.h"
#include "timeline/fold.h"
#include "ui/widgets/screen.h"

enum { RR_LABEL_FORMS = 3 }; /* "A::B#c", "B#c", "c"; or "a/b.html.erb:4", "b.html.erb:4", "b:4" */
enum { RR_OWN_CODE, RR_NO_LIBRARY, RR_FIRST_LIBRARY };

/* How a name is drawn. */
typedef struct {
    rr_color fill, ink;
    rr_color cluster; /* where spans are too narrow to tell apart */
    rr_color dashes;  /* along the foot of a sampled frame, and 0 for any other */
    uint32_t library;
    uint32_t label_at, label_size;    /* in rr_styles.labels */
    uint32_t form_at[RR_LABEL_FORMS]; /* from `label_at`; a template's last comes after the label */
    uint32_t short_size;              /* of that one, or 0 */
    int widths[RR_LABEL_FORMS];
    bool ready, matches;
    uint8_t kind;
} rr_style;

typedef struct {
    const rr_trace *trace;

    /* What the styles were made for. */
    rr_font *font;
    const rr_theme *theme;
    double scale;
    rr_buffer searched;

    RR_ARRAY(rr_style) by_name;
    rr_buffer labels;
    rr_own_code *own;
    rr_interner libraries;
    RR_ARRAY(uint8_t) library_colors;
    uint64_t color_loads[RR_LIBRARY_COLORS]; /* how many names have each */
    RR_ARRAY(uint64_t) library_pixels;       /* in this frame */
} rr_styles;

/* Begins a frame. Names that match `searched` stand out. */
void rr_styles_update(rr_styles *styles, const rr_screen *screen, const char *searched);
void rr_styles_free(rr_styles *styles);

void rr_style_prepare(rr_styles *styles, uint32_t name);

static inline const rr_style *rr_style_of(rr_styles *styles, uint32_t name) {
    if (RR_UNLIKELY(!styles->by_name.items[name].ready)) rr_style_prepare(styles, name);
    return &styles->by_name.items[name];
}

rr_color rr_library_color(const rr_styles *styles, uint32_t library);
void rr_draw_dashes(rr_screen *screen, rr_rect bar, rr_color color);
/* A bar with as much of its name as fits. */
void rr_draw_bar(rr_screen *screen, rr_styles *styles, rr_rect rect, uint32_t name);
void rr_draw_label(rr_screen *screen, rr_styles *styles, rr_rect rect, uint32_t name, rr_color color);
/* A name in a list, after a square of its colour. */
void rr_draw_named_line(rr_screen *screen, rr_styles *styles, rr_rect line, uint32_t name);

#endif
