#include "platform/kept_fd.h"

#include <fcntl.h>
#include <stdbool.h>
#include <sys/stat.h>
#include <unistd.h>

rr_kept_fd rr_keep_fd(int fd) {
    enum { OUT_OF_THE_WAY = 200 };
    int high = fcntl(fd, F_DUPFD_CLOEXEC, OUT_OF_THE_WAY);
    if (high >= 0) {
        close(fd);
        fd = high;
    }
    struct stat file = {0};
    fstat(fd, &file);
    return (rr_kept_fd){fd, (uint64_t)file.st_dev, file.st_ino};
}

int rr_kept_fd_get(const rr_kept_fd *kept) {
    struct stat file;
    bool ours = kept->fd >= 0 && fstat(kept->fd, &file) == 0 && (uint64_t)file.st_dev == kept->device &&
                file.st_ino == kept->inode;
    return ours ? kept->fd : -1;
}

void rr_kept_fd_close(rr_kept_fd *kept) {
    if (rr_kept_fd_get(kept) >= 0) close(kept->fd);
    kept->fd = -1;
}
