#include "cli/output_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/memory.h"

static char target[PATH_MAX], unfinished[PATH_MAX + 32];

static void remove_unfinished(int number) {
    unlink(unfinished);
    signal(number, SIG_DFL);
    raise(number);
}

static int open_unfinished(mode_t mode) {
    const char *slash = strrchr(target, '/');
    int folder_size = slash ? (int)(slash - target) + 1 : 0;
    snprintf(unfinished, sizeof unfinished, "%.*s.rrtrace-XXXXXX", folder_size, target);
    static const int fatal[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t at = 0; at < RR_COUNT(fatal); at++)
        if (signal(fatal[at], remove_unfinished) == SIG_IGN) signal(fatal[at], SIG_IGN);
    mode_t mask = umask(0);
    umask(mask);
    int fd = mkostemp(unfinished, O_CLOEXEC);
    if (fd < 0)
        unfinished[0] = '\0';
    else
        fchmod(fd, mode & ~mask); /* fails on file systems without modes, which is harmless */
    return fd;
}

bool rr_output_file_is(const char *path, int fd) {
    struct stat named, opened;
    return stat(path, &named) == 0 && fstat(fd, &opened) == 0 && named.st_dev == opened.st_dev &&
           named.st_ino == opened.st_ino;
}

/* Renaming would replace a link, a pipe or a device instead of writing to what it stands for. The new file is
 * open to nobody whom the old one kept out. */
static int open_output(const char *path, mode_t mode) {
    struct stat file;
    if (stat(path, &file) != 0) {
        if (errno != ENOENT) return -1;
        snprintf(target, sizeof target, "%s", path);
        return open_unfinished(mode);
    }
    if (rr_output_file_is(path, STDOUT_FILENO)) return STDOUT_FILENO;
    if (!S_ISREG(file.st_mode)) return open(path, O_WRONLY | O_CLOEXEC);
    if (access(path, W_OK) != 0 || !realpath(path, target)) return -1;
    return open_unfinished(mode & (file.st_mode | S_IRWXU));
}

int rr_output_file_open(const char *path, mode_t mode, rr_error *error) {
    int fd = open_output(path, mode);
    if (fd < 0) rr_fail_errno(error, "cannot write %s", path);
    return fd;
}

bool rr_output_file_close(int fd, const char *path, bool whole, rr_error *error) {
    bool closed = close(fd) == 0;
    if (whole && (!closed || (unfinished[0] && rename(unfinished, target) != 0)))
        whole = rr_fail_errno(error, "cannot write %s", path);
    if (!whole && unfinished[0]) unlink(unfinished);
    return whole;
}
