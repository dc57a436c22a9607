/* Where a range's time went: a table of methods, and a flame graph. */
#ifndef RR_UI_PARTS_RANGE_PANEL_H
#define RR_UI_PARTS_RANGE_PANEL_H

#include "ui/model/measure.h"
#include "ui/parts/style.h"

typedef struct {
    const rr_trace *trace;
    const rr_measure *measure;
    rr_styles *styles; /* what is searched for also narrows the table */

    uint64_t shown; /* the measure's `changes` */
    rr_order_by order;
    bool reversed, sorted;
    RR_ARRAY(uint32_t) rows; /* the table's names */
    rr_buffer searched;      /* when those were listed */
    uint32_t focus;          /* the flame graph's root */
    bool placed;             /* the flame graph has been given its first scroll */
    int table_scroll, flame_scroll;
} rr_range_panel;

/* Sorts by a column, or reverses the order if it is sorted by that one. */
void rr_range_panel_sort(rr_range_panel *panel, rr_order_by column);
void rr_range_panel_focus(rr_range_panel *panel, size_t path);

/* The buttons that say what is added up, from right to left. Returns where they start. */
int rr_draw_range_choices(rr_screen *screen, const rr_range_panel *panel, int right, int middle);
void rr_draw_range_panel(rr_screen *screen, rr_range_panel *panel, rr_rect rect);

void rr_range_panel_free(rr_range_panel *panel);

#endif
