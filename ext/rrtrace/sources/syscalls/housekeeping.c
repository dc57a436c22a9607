/* What is known of how the VM waits, and the lanes for its name lookups. */
#include "sources/syscalls/housekeeping.h"

#if RR_IMPORTS

#include <errno.h>

#include "capture/names.h"

rr_extent rr_housekeeping_vm;
static rr_extent main_ractor;

void rr_housekeeping_learn(void) {
    rr_housekeeping_vm = rr_imports_library_at((const void *)rb_reserved_fd_p);
    rr_vm_main_ractor_memory(&main_ractor.start, &main_ractor.size);
}

/* A wait with no time limit is for the GVL, or cannot be told from that. One with a limit is a sleep, unless
 * its mutex is the GVL's, which lies in the Ractor, or a static one, under which native threads wait to be
 * used again. */
bool rr_housekeeping_wait(bool timed, uintptr_t mutex) {
    return !timed || rr_extent_holds(main_ractor, mutex) || rr_extent_holds(rr_housekeeping_vm, mutex);
}

/* Lane 0 is unused. One that is left by cancellation or by a fork stays busy, which does no harm. */
static struct {
    atomic_bool busy;
    rr_context context;
} lanes[64];

int rr_housekeeping_take_lane(void) {
    if (rr_native_context.epoch == rr_epoch || ruby_native_thread_p()) return 0;
    for (int lane = 1; lane < (int)RR_COUNT(lanes); lane++) {
        if (atomic_exchange(&lanes[lane].busy, true)) continue;
        if (lanes[lane].context.epoch != rr_epoch) {
            int before = errno;
            lanes[lane].context = rr_context_native();
            rr_name_thread(lanes[lane].context.thread, rr_bytes_of("name lookups"));
            errno = before;
        }
        rr_native_context = lanes[lane].context;
        return lane;
    }
    return 0;
}

void rr_housekeeping_free_lane(int lane) {
    atomic_store(&lanes[lane].busy, false);
}

#endif
