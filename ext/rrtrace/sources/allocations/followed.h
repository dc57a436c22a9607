/* Follows recorded objects to their end, and keeps none alive.
 *
 * When the GC has marked all that is in use and has freed nothing yet, it is asked about each of them. That
 * costs nothing for the objects that were not recorded, where a hook on freeing would run for all. All of
 * this needs the main Ractor's GVL. */
#ifndef RR_SOURCES_ALLOCATIONS_FOLLOWED_H
#define RR_SOURCES_ALLOCATIONS_FOLLOWED_H

#include "base/buffer.h"
#include "vm/jobs.h"

/* `weight` is how many objects each stands for. `job` is requested when rr_followed_report has work. */
void rr_followed_start(uint32_t weight, const rr_vm_job *job);

/* After this, allocations are still recorded, and no longer followed. */
void rr_followed_stop(void);

/* Goes on as if it had just started. */
void rr_followed_forget(void);

/* Records an allocation, and follows the object. It must be whole, which it is not yet in the hook. One that
 * is the VM's own is recorded only if it is later found to be the program's. */
void rr_followed_add(VALUE object, uint32_t name, rr_bytes stack);

/* Records what the GC has shown since the last call: objects that had grown before they died, and after a
 * major GC a census. */
void rr_followed_report(void);

/* Records what is alive, by name and stack. With `collect` it runs a major GC first, unless the program has
 * switched the GC off, and finalizers may run. Otherwise it takes those that have outlived a GC. */
void rr_followed_census(bool collect);

/* Takes the last census, unless a later at_exit block allocates. */
void rr_followed_at_exit(void);

#endif
