/* Tells the VM's own housekeeping from the calls that it makes for the program. Its timer thread, the
 * descriptors that it wakes threads by and its waits for the GVL would bury the rest, and thread states
 * already show what they mean. All but rr_housekeeping_learn and the lanes are safe in a signal handler. */
#ifndef RR_SOURCES_SYSCALLS_HOUSEKEEPING_H
#define RR_SOURCES_SYSCALLS_HOUSEKEEPING_H

#include "capture/context.h"
#include "capture/emit.h"
#include "platform/imports.h"

#include <ruby/io.h>

#include "vm/threads.h"

extern rr_extent rr_housekeeping_vm;

/* Once, with the GVL, in the main Ractor. */
void rr_housekeeping_learn(void);

static inline bool rr_housekeeping_is_vm(const void *caller) {
    return rr_extent_holds(rr_housekeeping_vm, (uintptr_t)caller);
}

/* These three are about a call that the VM makes. */

static inline bool rr_housekeeping_thread(void) {
    return rr_native_context.epoch != rr_epoch && !ruby_native_thread_p();
}

static inline bool rr_housekeeping_fd(int fd) {
    return rb_reserved_fd_p(fd);
}

bool rr_housekeeping_wait(bool timed, uintptr_t mutex);

/* From Ruby 3.3, each name lookup gets a native thread of its own. Such threads share a few numbers, or a
 * busy program would show thousands. Gives 0 if the calling thread needs no lane, or none is free. */
int rr_housekeeping_take_lane(void);
void rr_housekeeping_free_lane(int lane);

#endif
