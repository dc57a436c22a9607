/* The VM has no event for an assignment. A segment is the code from one event of a frame to its next, where
 * that code assigns a watched variable. The value is read when it opens and when it closes, and the place
 * that the frame has reached tells which assignments it must have passed, even of the same value.
 *
 * lib/rrtrace/watches/flow.rb works that out beforehand, as a Hash of outcomes by position. The key nil is
 * for a frame that was lost from sight. An outcome is false if nothing was assigned, or [certain, writes],
 * each write being [line] or [line, constant]. For the main Ractor. */
#ifndef RR_SOURCES_WATCHES_SEGMENTS_H
#define RR_SOURCES_WATCHES_SEGMENTS_H

#include "sources/watches/assignment.h"

/* For the event's frame. With `tail`, the frame may end with no event. */
void rr_segment_open(rb_trace_arg_t *event, rr_variable variable, VALUE outcomes, bool tail);

/* Closes the segments of the frames that have ended, and with `top_too` those of the running frame. */
void rr_segments_close(const rr_vm_stack *stack, bool top_too);

/* Call these around any other write of the variable, so that no segment takes it for its own. */
void rr_segments_before_write(const rr_vm_stack *stack, rr_variable variable);
void rr_segments_after_write(rr_variable variable);

/* Records what is still owed, and forgets all. */
void rr_segments_finish(void);

#endif
