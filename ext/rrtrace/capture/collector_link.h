/* The traced process's end of the connection to its collector, and the rule for waiting on it: wait while it
 * is making progress, and not once it has stalled or died. */
#ifndef RR_CAPTURE_COLLECTOR_LINK_H
#define RR_CAPTURE_COLLECTOR_LINK_H

#include <sys/types.h>

#include "platform/channel.h"
#include "wire/region.h"

/* A descriptor kept among the program's own. It sits high, so that the program's get their usual numbers, and
 * is checked before use, since a daemon may close all descriptors and open others in their place. */
typedef struct {
    int fd;
    dev_t device;
    ino_t inode;
} rr_kept_fd;

rr_kept_fd rr_keep_fd(int fd);
/* -1 if it is no longer ours. */
int rr_kept_fd_get(const rr_kept_fd *kept);
void rr_kept_fd_close(rr_kept_fd *kept);

/* Hands the rings to the collector at `address`. */
bool rr_link_open(const char *address, const rr_shared *memory, rr_error *error);

/* Sleeps a moment. False, at once, if the collector is stalled or gone. `*since` is 0 at the start of a wait.
 */
bool rr_link_wait(const rr_region *region, int64_t *since);

/* Whether the last wait ended that way and the collector has done nothing since. */
bool rr_link_given_up(const rr_region *region);

typedef enum { RR_LINK_FINISHED, RR_LINK_STALLED, RR_LINK_DEAD } rr_link_ending;

/* Says that nothing more will come, waits until all is in the file, and closes. */
rr_link_ending rr_link_finish(const rr_region *region);

/* Closes without a word. Safe in a forked child. */
void rr_link_drop(void);

#endif
