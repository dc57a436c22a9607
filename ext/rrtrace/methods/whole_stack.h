/* Reads a whole stack into the value of an RR_DETAIL_STACK. Most of a stack is as it was the last time, and
 * that part costs a comparison for each frame. For the main Ractor, with the GVL. They may allocate. */
#ifndef RR_METHODS_WHOLE_STACK_H
#define RR_METHODS_WHOLE_STACK_H

#include "base/buffer.h"
#include "vm/frames.h"
#include "wire/details.h"

/* Of a deeper stack, the middle is left out. */
enum { RR_WHOLE_STACK_FRAMES = 4000, RR_WHOLE_STACK_SIZE = (RR_WHOLE_STACK_FRAMES + 2) * 4 };

/* Valid until the next stack is read. */
typedef struct {
    rr_bytes frames;
    uint32_t innermost; /* its name, or 0 if the stack is empty */
    uint32_t left_out;  /* the flags of all frames that are not in it */
} rr_whole_stack;

/* The running fiber's. If `glimpse` is not NULL and still holds, it is the stack as that saw it. */
rr_whole_stack rr_whole_stack_here(const rr_vm_glimpse *glimpse);

/* For the hook on allocations: it allocates no object. `line` becomes the name of the innermost frame that is
 * written in Ruby, or 0. False if it is rrtrace's own code that is running. */
bool rr_whole_stack_allocating(const rr_vm_stack *running, rr_whole_stack *stack, uint32_t *line);

/* That of any thread's current fiber. */
rr_whole_stack rr_whole_stack_of(VALUE thread);

/* The same for the watchdog, without the GVL. The frames are kept in `room`. It is empty if the thread moved.
 */
rr_whole_stack rr_whole_stack_standing(VALUE thread, rr_buffer *room);

void rr_details_whole_stack(rr_details *details, const char *label, rr_whole_stack stack);

#endif
