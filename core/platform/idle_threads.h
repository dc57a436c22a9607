/* For how long each native thread of this process has not run, found by looking at their clocks now and then.
 * It serves where the VM does not report waits, and knows nothing except on Linux. For any thread. */
#ifndef RR_PLATFORM_IDLE_THREADS_H
#define RR_PLATFORM_IDLE_THREADS_H

#include <stdint.h>

/* Before the first look, and again in a forked child. */
void rr_idle_threads_open(void);

void rr_idle_threads_look(void);

/* It is short by up to the time between two looks. -1 if that is not known. */
int64_t rr_idle_thread_ns(int native_id);

#endif
