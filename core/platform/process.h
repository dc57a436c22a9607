/* Starting the collector where the traced program cannot notice it, and watching a process that is no child.
 */
#ifndef RR_PLATFORM_PROCESS_H
#define RR_PLATFORM_PROCESS_H

#include <stddef.h>

#include "base/error.h"

enum { RR_LAUNCH_MAX_FDS = 8 };

/* Runs argv[0] in a session of its own, with /dev/null as its standard streams, `fds` as descriptors 3 and
 * up, and no others. The caller's `wait` never sees it. If it cannot be run, the last of `fds` is just
 * closed. */
bool rr_process_launch(char *const argv[], const int *fds, size_t count, rr_error *error);

/* A descriptor that turns readable when `pid` has ended, or -1 if there is no such thing here. */
int rr_process_watch(int pid);

/* `watch` is what rr_process_watch gave. */
bool rr_process_alive(int pid, int watch);

#endif
