/* No daemon closes all descriptors here, so one is known well enough by its handle. */
#include "platform/kept_fd.h"

#include "platform/windows/win32.h"

rr_kept_fd rr_keep_fd(int fd) {
    return (rr_kept_fd){.fd = fd, .inode = (uintptr_t)rr_win32_handle(fd)};
}

int rr_kept_fd_get(const rr_kept_fd *kept) {
    return (uintptr_t)rr_win32_handle(kept->fd) == kept->inode ? kept->fd : -1;
}

void rr_kept_fd_close(rr_kept_fd *kept) {
    if (rr_kept_fd_get(kept) >= 0) close(kept->fd);
    kept->fd = -1;
}
