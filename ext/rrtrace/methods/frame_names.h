/* Names a frame of a sampled stack: its method or block, its file, and the line that it has reached. Frames
 * of rrtrace's own have RR_METHOD_SKIPPED. For the main Ractor, with the GVL. They may allocate. */
#ifndef RR_METHODS_FRAME_NAMES_H
#define RR_METHODS_FRAME_NAMES_H

#include "methods/methods.h"
#include "vm/frames.h"

/* `frame` is the one that the place is in, or NULL for a C method. */
rr_method rr_frame_name(rr_vm_place place, const rr_stack_frame *frame);

/* Begins to fetch what rr_frame_name will need from memory. */
void rr_frame_name_prefetch(const rr_vm_code *code, const VALUE *pc, VALUE entry);

/* All that a name depends on. It stays good when the frame has gone, for as long as the GC is held off. */
typedef struct {
    rr_vm_place place;
    VALUE method;  /* the entry of the frame's method, or of the one that it is written in; or 0 */
    VALUE in_eval; /* as wide as the rest, so that two can be compared as bytes */
} rr_frame_facts;

/* These two are also for the watchdog, without the GVL. */
rr_frame_facts rr_frame_facts_of(rr_vm_place place, const rr_stack_frame *frame);
rr_method rr_frame_name_uncached(rr_frame_facts facts);

/* For what rb_profile_frames lists. It gives a block as the method that the block is in. */
rr_method rr_listed_frame_name(VALUE listed, int line);

#endif
