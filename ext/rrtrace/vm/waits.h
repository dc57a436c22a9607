/* Waits in which the program goes on: they let go of the GVL and take interrupts. So other threads and signal
 * handlers can run, call rrtrace or close descriptors meanwhile, and a wait can end in an exception. What the
 * caller holds must be its own, and released by rb_ensure. Not for hooks. */
#ifndef RR_VM_WAITS_H
#define RR_VM_WAITS_H

#include <stdbool.h>
#include <stdint.h>

#include "platform/kept_fd.h"

#define RR_FOREVER INT64_MAX

/* It can end early. */
void rr_vm_sleep(int64_t ns);

/* Waits for poll's `events`. False if `ns` have passed, or the descriptor is no longer ours. */
bool rr_vm_await(const rr_kept_fd *kept, short events, int64_t ns);

#endif
