/* The state that the files of ui/ share. Drawing notes where things can be clicked, and input looks there. */
#ifndef RR_UI_STATE_H
#define RR_UI_STATE_H

#include <math.h>

#include "base/map.h"
#include "base/text.h"
#include "ui/theme.h"
#include "ui/ui.h"
#include "work/inspect.h"
#include "work/range_profile.h"
#include "work/reasons.h"
#include "work/save.h"
#include "work/search.h"

/* What a key or a click does. Some take a number. */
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
    RR_DO_PANEL,   /* an rr_panel */
    RR_DO_OVERLAY, /* an rr_overlay */
    RR_DO_BACK,
    RR_DO_TOGGLE_LANE, /* its index */
    RR_DO_DEEPEN_LANE, /* its index */
    RR_DO_ALL_LANES,   /* an rr_lane_mode */
    RR_DO_SORT,        /* an rr_order_by */
    RR_DO_PICK_METHOD, /* its name */
    RR_DO_FOCUS_PATH,  /* its number */
    /* These are places where a drag means something. */
    RR_AT_LANES,
    RR_AT_RULER,
    RR_AT_OVERVIEW,
    RR_AT_SCROLLBAR,
    RR_AT_PANEL_EDGE,
    RR_AT_COLUMN, /* an rr_column_id, for the wheel */
} rr_action;

typedef struct {
    rr_rect rect;
    rr_action action;
    int64_t number;
} rr_target;

typedef enum { RR_PANEL_NONE, RR_PANEL_SPAN, RR_PANEL_RANGE } rr_panel;
typedef enum { RR_OVERLAY_NONE, RR_OVERLAY_HELP, RR_OVERLAY_NOTES } rr_overlay;
typedef enum {
    RR_IN_FACTS,
    RR_IN_CALLERS,
    RR_IN_SOURCE,
    RR_IN_TABLE,
    RR_IN_FLAME,
    RR_IN_OVERLAY,
    RR_COLUMN_IDS
} rr_column_id;

typedef enum { RR_LANE_PROCESS, RR_LANE_THREAD, RR_LANE_FIBER, RR_LANE_TYPES } rr_lane_type;
typedef enum { RR_LANE_AUTO, RR_LANE_CLOSED, RR_LANE_OPEN, RR_LANE_FULL } rr_lane_mode;
#define RR_NO_TRACK (UINT32_MAX - 1)

/* A header, and below it the calls of one track. A thread's lane has those of its first fiber. */
typedef struct {
    rr_lane_type type;
    uint32_t id; /* of its process, thread or track */
    uint32_t process, calls, states;
    uint32_t more_fibers; /* that its thread has after the first */
    bool closed;
    int64_t y, height; /* from the top of all lanes; no height inside a closed group */
    uint32_t depth, shown;
} rr_lane;

enum { RR_LABEL_FORMS = 3 }; /* "A::B#c", "B#c", "c" */
enum { RR_OWN_CODE, RR_NO_LIBRARY, RR_FIRST_LIBRARY };

/* How a name is drawn. */
typedef struct {
    rr_color fill, ink;
    rr_color crowd; /* where spans are too narrow to tell apart */
    uint32_t library;
    uint32_t label_at, label_size; /* in rr_ui.labels */
    uint32_t form_at[RR_LABEL_FORMS];
    int widths[RR_LABEL_FORMS];
    bool ready, matches;
    uint8_t kind;
} rr_style;

typedef struct {
    uint32_t depth;
    rr_color color;
} rr_peak;

struct rr_ui {
    rr_trace *trace;
    rr_timeline *timeline;
    rr_font *font;
    const rr_theme *theme;
    rr_wake wake;
    char *name, *save_folder;
    rr_draw_list list;
    double scale;
    rr_buffer text, title; /* `text` is scratch */
    char message[1200];
    rr_interner notes; /* each once, as forked processes repeat them */
    size_t notes_taken;

    /* The view. Until the user moves it, it follows a recording and then shows the whole trace. */
    double from, span;
    bool following, moved, thin_rows;
    int64_t edge; /* the latest time */
    int64_t scroll;
    rr_rect overview_area, ruler_area, lanes_area;

    RR_ARRAY(rr_lane) lanes;
    RR_ARRAY(uint32_t) lane_of; /* by track: 1 + its lane's index */
    RR_ARRAY(uint8_t) modes[RR_LANE_TYPES];
    uint64_t lanes_shape;
    int64_t lanes_height;
    int lanes_room; /* what they share out; a panel covers lanes rather than moving them */

    RR_ARRAY(rr_style) styles;
    rr_buffer labels;
    rr_interner libraries;
    RR_ARRAY(uint8_t) library_colors;
    uint64_t color_loads[RR_LIBRARY_COLORS]; /* how many names have each */
    RR_ARRAY(uint64_t) library_pixels;       /* in this frame */

    rr_query query;
    rr_tiles tiles;
    rr_pieces pieces;
    rr_bars bars;
    RR_ARRAY(rr_peak) peaks;
    uint64_t peaks_taken; /* what `peaks` was made from; 0 to make it again */
    int64_t peaks_edge;
    bool peaks_blurred;

    int x, y; /* the pointer */
    RR_ARRAY(rr_target) targets;
    struct {
        bool held, dragged, on_span;
        rr_place span;
        rr_target target;
        int x, y, panel_pixels;
        double from;
        int64_t scroll;
    } press;
    bool stale;       /* there has been input since the last frame */
    bool unsettled;   /* the last frame changed what the next will show */
    bool was_working; /* a task was running during the last frame */

    bool hovering, selecting, measuring;
    rr_place hovered, selected;
    int64_t range_from, range_to;
    rr_buffer tip; /* lines for the pointer to show, other than a span's */
    struct {
        bool set, zoom;
        rr_match match;
    } goal; /* a span to select once the timeline has it */
    struct {
        rr_place wait;
        size_t count;
        rr_holder list[RR_MOST_HOLDERS];
    } holders;

    struct {
        bool typing;
        rr_buffer text;
        int owed; /* a step to take when the task is done */
        rr_match at;
        uint64_t number;
    } find;

    rr_panel panel;
    rr_overlay overlay;
    int panel_height; /* before scaling */
    int column_scroll[RR_COLUMN_IDS];
    rr_order_by order;
    bool reversed, sorted;
    uint32_t focus; /* the flame graph's root */
    bool owes_slowest, owes_reveal, refolded;
    rr_buffer source; /* lines around the selected method's */
    uint32_t source_line;

    rr_search *search;
    rr_inspection *inspection;
    rr_range_profile *totals, *profile; /* of the whole trace, and of the range */
    rr_reasons *reasons;
    rr_save *save;
    bool closing;
};

static inline int rr_px(const rr_ui *ui, double size) {
    return (int)(size * ui->scale + 0.5);
}

static inline int rr_row_height(const rr_ui *ui) {
    return rr_px(ui, ui->thin_rows ? 5 : 18);
}

static inline int rr_header_height(const rr_ui *ui) {
    return rr_px(ui, 26);
}

static inline int rr_line_height(const rr_ui *ui) {
    return rr_px(ui, 19);
}

#endif
