/* Which panel lies below the lanes, and how tall it is. */
#ifndef RR_UI_MODEL_PANEL_LAYOUT_H
#define RR_UI_MODEL_PANEL_LAYOUT_H

typedef enum { RR_PANEL_NONE, RR_PANEL_SPAN, RR_PANEL_RANGE, RR_PANEL_MATCHES } rr_panel_tab;

typedef struct {
    rr_panel_tab tab;
    int height; /* before scaling */
} rr_panel_layout;

static inline void rr_panel_show(rr_panel_layout *panel, rr_panel_tab tab) {
    panel->tab = tab;
}

/* Leaves any other tab open. */
static inline void rr_panel_hide(rr_panel_layout *panel, rr_panel_tab tab) {
    if (panel->tab == tab) panel->tab = RR_PANEL_NONE;
}

#endif
