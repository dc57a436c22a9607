/* All the parts of the UI together, each handed what it needs. Only the files of this folder know of them
 * all. */
#ifndef RR_UI_WHOLE_H
#define RR_UI_WHOLE_H

#include "ui/mouse.h"
#include "ui/parts/canvas.h"
#include "ui/parts/findings.h"
#include "ui/parts/overlay.h"
#include "ui/parts/overview.h"
#include "ui/parts/panel.h"
#include "ui/parts/status.h"
#include "ui/parts/toolbar.h"
#include "ui/parts/unit_list.h"

/* All but the first two start again with each trace. */
struct rr_ui {
    struct {
        rr_wake wake;
        char *name, *save_folder;
        rr_buffer title;
        rr_units_task *files; /* NULL if the list is that of the trace's own units */
        rr_unit_list list;
    } lasting;
    rr_screen screen;

    rr_trace *trace;
    rr_timeline *timeline;
    rr_mouse mouse;

    rr_viewport view;
    rr_lanes lanes;
    rr_panel_layout panel_layout;
    rr_selection selection;
    rr_measure measure;
    rr_find find;
    rr_saving saving;
    rr_messages messages;
    rr_facts facts;
    rr_units units;

    rr_styles styles;
    rr_toolbar toolbar;
    rr_overview overview;
    rr_canvas canvas;
    rr_panel panel;
    rr_status_bar status;
    rr_findings_bar findings;
    rr_overlay overlay;

    char *name;
    bool listing;      /* the list of units is shown in the place of the timeline */
    uint64_t revealed; /* the selection's `changes` when the lanes last scrolled to it */
    bool stale;        /* there has been input since the last frame */
    bool was_working;  /* a task was running during the last frame */
    bool closing;
};

/* Takes over a trace, and starts every part afresh. Any earlier trace must have been released. */
void rr_whole_take_trace(struct rr_ui *ui, rr_trace *trace, const char *name);

/* Lets a save finish first. */
void rr_whole_release_trace(struct rr_ui *ui);

#endif
