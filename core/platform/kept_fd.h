/* A descriptor kept among the program's own. It sits high, so that the program's get their usual numbers, and
 * is checked before use, since a daemon may close all descriptors and open others in their place. */
#ifndef RR_PLATFORM_KEPT_FD_H
#define RR_PLATFORM_KEPT_FD_H

#include <stdint.h>

typedef struct {
    int fd;
    uint64_t device, inode;
} rr_kept_fd;

rr_kept_fd rr_keep_fd(int fd);
/* -1 if it is no longer ours. */
int rr_kept_fd_get(const rr_kept_fd *kept);
void rr_kept_fd_close(rr_kept_fd *kept);

#endif
