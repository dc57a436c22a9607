/* Which lanes there are, in what order and how tall: processes, their threads, and those threads' fibers. */
#ifndef RR_UI_LANES_H
#define RR_UI_LANES_H

#include "ui/state.h"

void rr_lanes_arrange(rr_ui *ui);
void rr_lanes_toggle(rr_ui *ui, size_t lane);
void rr_lanes_set(rr_ui *ui, const rr_lane *lane, rr_lane_mode mode);
void rr_lanes_reveal(rr_ui *ui, const rr_place *place);
/* The first lane that reaches below a height. */
size_t rr_lane_at(const rr_ui *ui, int64_t y);
/* These append. */
void rr_describe_thread(rr_buffer *out, const rr_trace *trace, uint32_t thread);
void rr_describe_lane(rr_buffer *out, const rr_ui *ui, const rr_lane *lane);

#endif
