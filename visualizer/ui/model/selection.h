/* The selected span: choosing it, moving from it, and finding it again when folding moves it. */
#ifndef RR_UI_MODEL_SELECTION_H
#define RR_UI_MODEL_SELECTION_H

#include "ui/model/panel_layout.h"
#include "ui/model/source.h"
#include "ui/model/viewport.h"
#include "work/explain.h"
#include "work/inspect.h"
#include "work/range_profile.h"
#include "work/search.h"

typedef struct {
    rr_timeline *timeline;
    rr_viewport *view;
    rr_panel_layout *panel;
    rr_wake wake;

    bool active;
    rr_place place;
    uint64_t changes; /* how often a span has been selected */
    rr_source_lines source;
    rr_own_code *own;
    rr_inspection *inspection;
    rr_range_profile *totals; /* of the whole trace */
    rr_explain_task *explain;

    bool wants_source;  /* to show that of a caller, once they are known */
    bool wants_slowest; /* to go to its method's slowest call once the totals are known */
    struct {
        bool set, zoom, keep_tab;
        rr_match match;
    } pending;         /* a span to select once the timeline has it */
    uint64_t restarts; /* the timeline's, when `place` was last found in it */
} rr_selection;

/* NULL selects nothing. */
void rr_select(rr_selection *selection, const rr_place *place);
void rr_move_selection(rr_selection *selection, rr_move way);
bool rr_can_explain(const rr_selection *selection);
void rr_toggle_explanation(rr_selection *selection);

/* Takes an index into the inspection's callers. */
void rr_show_callers_source(rr_selection *selection, size_t caller);

/* These name a span that rr_update_selection selects once the timeline has it. */
void rr_select_match(rr_selection *selection, rr_match match, bool zoom);
void rr_select_listed_match(rr_selection *selection, rr_match match); /* leaves the list open */
void rr_select_slowest(rr_selection *selection, const rr_range_profile *profile, uint32_t name);
void rr_select_slowest_of_method(rr_selection *selection);
void rr_update_selection(rr_selection *selection);

void rr_selection_free(rr_selection *selection);

#endif
