/* What a key or a click does. */
#ifndef RR_UI_WIDGETS_ACTION_H
#define RR_UI_WIDGETS_ACTION_H

#include <stdint.h>

/* Some take a number. */
typedef enum {
    RR_DO_NOTHING,
    RR_DO_PAUSE,
    RR_DO_GO_LIVE,
    RR_DO_SHOW_ALL,
    RR_DO_ZOOM_TO_SELECTION,
    RR_DO_ZOOM, /* notches */
    RR_DO_PAN,  /* eighths of the view */
    RR_DO_PAGE, /* pages down */
    RR_DO_MOVE, /* an rr_move */
    RR_DO_SEARCH,
    RR_DO_STEP, /* 1 or -1 */
    RR_DO_FOLD, /* an RR_FOLD_ */
    RR_DO_THIN_ROWS,
    RR_DO_THEME,
    RR_DO_SAVE,
    RR_DO_TABLE,
    RR_DO_SLOWEST,
    RR_DO_EXPLAIN,
    RR_DO_PANEL,   /* an rr_panel_tab */
    RR_DO_OVERLAY, /* an rr_overlay_page */
    RR_DO_BACK,
    RR_DO_TOGGLE_LANE, /* its index */
    RR_DO_DEEPEN_LANE, /* its index */
    RR_DO_ALL_LANES,   /* an rr_lane_mode */
    RR_DO_SORT,        /* an rr_order_by */
    RR_DO_PICK_METHOD, /* its name */
    RR_DO_FOCUS_PATH,  /* its number */
    RR_DO_SHOW_CALLER, /* its index */
    RR_DO_SOURCE,      /* an rr_profile_source */
    RR_DO_NEXT_SOURCE,
    RR_DO_RUNNING_ONLY,
    RR_DO_ONE_THREAD,  /* its index */
    RR_DO_THIS_THREAD, /* the one that is chosen already, or else pointed at or selected */
    RR_DO_PICK_MATCH,  /* its index in the search's sample */
    RR_DO_WHY,
    RR_DO_LIGHT_FINDING, /* its index */
    RR_DO_LIST,
    RR_DO_SORT_UNITS, /* an rr_unit_order */
    RR_DO_OPEN_UNIT,  /* its index */
    /* These are places where a drag means something. */
    RR_AT_LANES,
    RR_AT_RULER,
    RR_AT_OVERVIEW,
    RR_AT_SCROLLBAR,
    RR_AT_PANEL_EDGE,
    RR_AT_COLUMN, /* which the wheel scrolls */
} rr_action;

/* A list of these ends with no key and no help. */
typedef struct {
    const char *keys, *help; /* NULL for a binding that an earlier line of the help covers */
    uint32_t key;
    rr_action action;
    int number;
} rr_binding;

#endif
