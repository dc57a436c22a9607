/* The selected span: choosing it, moving from it, and finding it again when folding moves it. */
#ifndef RR_UI_SELECTION_H
#define RR_UI_SELECTION_H

#include "ui/state.h"

/* NULL selects nothing. */
void rr_select(rr_ui *ui, const rr_place *place);
/* With nothing selected, the arrows pan and scroll. */
void rr_move_selection(rr_ui *ui, rr_move way);
void rr_toggle_explanation(rr_ui *ui);
void rr_set_fold(rr_ui *ui, unsigned fold);

/* These name a span that rr_update_selection selects once the timeline has it. */
void rr_aim_at(rr_ui *ui, rr_match match, bool zoom);
void rr_aim_at_slowest(rr_ui *ui, const rr_range_profile *profile, uint32_t name);
void rr_update_selection(rr_ui *ui);

#endif
