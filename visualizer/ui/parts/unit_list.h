/* The page that lists units: a plot of how long each took and when, and each one's sentence. */
#ifndef RR_UI_PARTS_UNIT_LIST_H
#define RR_UI_PARTS_UNIT_LIST_H

#include "ui/widgets/screen.h"
#include "work/units.h"

typedef enum { RR_UNITS_SLOWEST, RR_UNITS_NEWEST, RR_UNITS_BY_GROUP, RR_UNIT_ORDERS } rr_unit_order;

/* A zeroed one is empty. */
typedef struct {
    const rr_units_task *units;
    rr_unit_order order;
    RR_ARRAY(const rr_found_unit *) rows; /* none until the task is done */
    const rr_found_unit *chosen;
    bool reveals; /* the chosen row is to be scrolled to */
    int64_t median_ns;
    int scroll;
} rr_unit_list;

/* `units` must last until the next call. */
void rr_unit_list_show(rr_unit_list *list, const rr_units_task *units);
void rr_unit_list_sort(rr_unit_list *list, rr_unit_order order);

/* Chooses the row that is so many further down, as far as there is one. */
void rr_unit_list_move(rr_unit_list *list, int64_t rows);

/* Chooses the unit with this index in the task. False if there is none. */
bool rr_unit_list_choose(rr_unit_list *list, size_t unit);

void rr_draw_unit_list(rr_screen *screen, rr_unit_list *list, const char *title, rr_rect rect);
void rr_unit_list_free(rr_unit_list *list);

#endif
