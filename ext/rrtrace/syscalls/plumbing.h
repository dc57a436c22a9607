/* Tells the VM's own housekeeping from the calls that it makes for the program. Its timer thread, the
 * descriptors that it wakes threads by and its waits for the GVL would bury the rest, and thread states
 * already show what they mean. All but rr_plumbing_learn and the lanes are safe in a signal handler. */
#ifndef RR_SYSCALLS_PLUMBING_H
#define RR_SYSCALLS_PLUMBING_H

#include "context.h"
#include "emit.h"
#include "platform/imports.h"

#include <ruby/io.h>

extern rr_extent rr_plumbing_vm;

/* Once, with the GVL, in the main Ractor. */
void rr_plumbing_learn(void);

static inline bool rr_plumbing_is_vm(const void *caller) {
    return rr_extent_holds(rr_plumbing_vm, (uintptr_t)caller);
}

/* These three are about a call that the VM makes. */

static inline bool rr_plumbing_thread(void) {
    return rr_native_context.epoch != rr_epoch && !ruby_native_thread_p();
}

static inline bool rr_plumbing_fd(int fd) {
    return rb_reserved_fd_p(fd);
}

bool rr_plumbing_wait(bool timed, uintptr_t mutex);

/* From Ruby 3.3, each name lookup gets a native thread of its own. Such threads share a few numbers, or a
 * busy program would show thousands. Gives 0 if the calling thread needs no lane, or none is free. */
int rr_plumbing_take_lane(void);
void rr_plumbing_free_lane(int lane);

#endif
