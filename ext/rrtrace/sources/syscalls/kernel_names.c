/* Which system call each libc function makes, by processor and by version of glibc. */
#include "sources/syscalls/kernel_names.h"

#include <stdlib.h>
#include <string.h>

#include "base/compiler.h"

#ifdef __linux__

#ifdef __GLIBC__
#include <gnu/libc-version.h>
#endif

/* The first entry that fits counts. `from` and `before` are minor versions of glibc 2, or 0 for any libc. */
static const struct {
    const char *function, *kernel;
    long from, before;
} renamed[] = {
#ifndef __x86_64__ /* which alone kept the calls that the ...at family replaced */
    {"open", "openat", 0, 0},
    {"stat", "newfstatat", 0, 0},
    {"lstat", "newfstatat", 0, 0},
    {"__xstat", "newfstatat", 0, 0},
    {"__lxstat", "newfstatat", 0, 0},
    {"access", "faccessat", 0, 0},
    {"readlink", "readlinkat", 0, 0},
    {"mkdir", "mkdirat", 0, 0},
    {"rmdir", "unlinkat", 0, 0},
    {"unlink", "unlinkat", 0, 0},
    {"rename", "renameat", 0, 0},
    {"link", "linkat", 0, 0},
    {"symlink", "symlinkat", 0, 0},
    {"chmod", "fchmodat", 0, 0},
    {"chown", "fchownat", 0, 0},
    {"lchown", "fchownat", 0, 0},
    {"dup2", "dup3", 0, 0},
    {"pipe", "pipe2", 0, 0},
    {"poll", "ppoll", 0, 0},
    {"select", "pselect6", 0, 0},
    {"epoll_wait", "epoll_pwait", 0, 0},
    {"fork", "clone", 0, 0},
    {"vfork", "clone", 0, 0},
#endif
    {"open", "openat", 26, 0},
    {"stat", "newfstatat", 33, 0},
    {"lstat", "newfstatat", 33, 0},
    {"fstat", "newfstatat", 33, 39},
    {"fstatat", "newfstatat", 0, 0},
    {"__xstat", "stat", 0, 0},
    {"__lxstat", "lstat", 0, 0},
    {"__fxstat", "fstat", 0, 0},
    {"pread", "pread64", 0, 0},
    {"pwrite", "pwrite64", 0, 0},
    {"posix_fallocate", "fallocate", 0, 0},
    {"utimes", "utimensat", 0, 0},
    {"pipe", "pipe2", 35, 0},
    {"recv", "recvfrom", 0, 0},
    {"send", "sendto", 0, 0},
    {"select", "pselect6", 33, 0},
    {"pselect", "pselect6", 0, 0},
    {"nanosleep", "clock_nanosleep", 31, 0},
    {"usleep", "clock_nanosleep", 31, 0},
    {"sleep", "clock_nanosleep", 31, 0},
    {"usleep", "nanosleep", 0, 0},
    {"sleep", "nanosleep", 0, 0},
    {"pthread_cond_wait", "futex", 0, 0},
    {"pthread_cond_timedwait", "futex", 0, 0},
    {"fork", "clone", 1, 0},
    {"waitpid", "wait4", 0, 0},
};

const char *rr_kernel_name(const char *function) {
    long glibc = 0;
#ifdef __GLIBC__
    glibc = strtol(gnu_get_libc_version() + strlen("2."), NULL, 10);
#endif
    for (size_t at = 0; at < RR_COUNT(renamed); at++)
        if (glibc >= renamed[at].from && (!renamed[at].before || glibc < renamed[at].before) &&
            strcmp(renamed[at].function, function) == 0)
            return renamed[at].kernel;
    return function;
}

#else

/* macOS has no public list of system calls apart from libc's functions. */
const char *rr_kernel_name(const char *function) {
    return function;
}

#endif
