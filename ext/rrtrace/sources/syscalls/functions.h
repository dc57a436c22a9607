/* The libc functions that are recorded: X(symbol, function, form, subject, result).
 *
 * `function` is the plain function that the symbol is a variant of; kernel_names.c turns it into a name.
 * `form` is its signature, `subject` says which arguments the trace shows, and `result` how the function
 * reports failure. See call.h. */
#ifndef RR_SOURCES_SYSCALLS_FUNCTIONS_H
#define RR_SOURCES_SYSCALLS_FUNCTIONS_H

/* clang-format off */
#define RR_FILE_FUNCTIONS(X)                                                      \
    X(read,                   read,                   FIXED, FD,         SIZE)    \
    X(__read_chk,             read,                   FIXED, FD,         SIZE)    \
    X(readv,                  readv,                  FIXED, FD,         SIZE)    \
    X(pread,                  pread,                  FIXED, FD,         SIZE)    \
    X(pread64,                pread,                  FIXED, FD,         SIZE)    \
    X(__pread_chk,            pread,                  FIXED, FD,         SIZE)    \
    X(__pread64_chk,          pread,                  FIXED, FD,         SIZE)    \
    X(preadv,                 preadv,                 FIXED, FD,         SIZE)    \
    X(preadv64,               preadv,                 FIXED, FD,         SIZE)    \
    X(write,                  write,                  FIXED, FD,         SIZE)    \
    X(writev,                 writev,                 FIXED, FD,         SIZE)    \
    X(pwrite,                 pwrite,                 FIXED, FD,         SIZE)    \
    X(pwrite64,               pwrite,                 FIXED, FD,         SIZE)    \
    X(pwritev,                pwritev,                FIXED, FD,         SIZE)    \
    X(pwritev64,              pwritev,                FIXED, FD,         SIZE)    \
    X(lseek,                  lseek,                  FIXED, FD,         SIZE)    \
    X(lseek64,                lseek,                  FIXED, FD,         SIZE)    \
    X(sendfile64,             sendfile,               FIXED, FD,         SIZE)    \
    X(copy_file_range,        copy_file_range,        FIXED, FD,         SIZE)    \
    X(splice,                 splice,                 FIXED, FD,         SIZE)    \
    X(close,                  close,                  FIXED, FD,         INT)     \
    X(dup,                    dup,                    FIXED, FD,         INT)     \
    X(dup2,                   dup2,                   FIXED, FD,         INT)     \
    X(dup3,                   dup3,                   FIXED, FD,         INT)     \
    X(pipe,                   pipe,                   FIXED, NONE,       INT)     \
    X(pipe2,                  pipe2,                  FIXED, NONE,       INT)     \
    X(fcntl,                  fcntl,                  TWO,   FD,         INT)     \
    X(fcntl64,                fcntl,                  TWO,   FD,         INT)     \
    X(ioctl,                  ioctl,                  TWO,   FD,         INT)     \
    X(isatty,                 ioctl,                  FIXED, FD,         YES)     \
    X(flock,                  flock,                  FIXED, FD,         INT)     \
    X(fsync,                  fsync,                  FIXED, FD,         INT)     \
    X(fdatasync,              fdatasync,              FIXED, FD,         INT)     \
    X(msync,                  msync,                  FIXED, NONE,       INT)     \
    X(ftruncate,              ftruncate,              FIXED, FD,         INT)     \
    X(ftruncate64,            ftruncate,              FIXED, FD,         INT)     \
    X(posix_fallocate,        posix_fallocate,        FIXED, FD,         CODE)    \
    X(posix_fallocate64,      posix_fallocate,        FIXED, FD,         CODE)    \
    X(fchmod,                 fchmod,                 FIXED, FD,         INT)     \
    X(fchown,                 fchown,                 FIXED, FD,         INT)     \
    X(fchdir,                 fchdir,                 FIXED, FD,         INT)     \
    X(fstat,                  fstat,                  FIXED, FD,         INT)     \
    X(fstat64,                fstat,                  FIXED, FD,         INT)     \
    X(__fxstat,               __fxstat,               FIXED, FD_2,       INT)     \
    X(__fxstat64,             __fxstat,               FIXED, FD_2,       INT)

#define RR_PATH_FUNCTIONS(X)                                                      \
    X(open,                   open,                   TWO,   PATH,       INT)     \
    X(open64,                 open,                   TWO,   PATH,       INT)     \
    X(__open_2,               open,                   FIXED, PATH,       INT)     \
    X(__open64_2,             open,                   FIXED, PATH,       INT)     \
    X(openat,                 openat,                 THREE, AT,         INT)     \
    X(openat64,               openat,                 THREE, AT,         INT)     \
    X(__openat_2,             openat,                 FIXED, AT,         INT)     \
    X(__openat64_2,           openat,                 FIXED, AT,         INT)     \
    X(opendir,                open,                   FIXED, PATH,       DIR)     \
    X(closedir,               close,                  FIXED, DIR,        INT)     \
    X(stat,                   stat,                   FIXED, PATH,       INT)     \
    X(stat64,                 stat,                   FIXED, PATH,       INT)     \
    X(lstat,                  lstat,                  FIXED, PATH,       INT)     \
    X(lstat64,                lstat,                  FIXED, PATH,       INT)     \
    X(fstatat,                fstatat,                FIXED, AT,         INT)     \
    X(fstatat64,              fstatat,                FIXED, AT,         INT)     \
    X(statx,                  statx,                  FIXED, AT,         INT)     \
    X(__xstat,                __xstat,                FIXED, PATH_2,     INT)     \
    X(__xstat64,              __xstat,                FIXED, PATH_2,     INT)     \
    X(__lxstat,               __lxstat,               FIXED, PATH_2,     INT)     \
    X(__lxstat64,             __lxstat,               FIXED, PATH_2,     INT)     \
    X(__fxstatat,             fstatat,                FIXED, AT_2,       INT)     \
    X(__fxstatat64,           fstatat,                FIXED, AT_2,       INT)     \
    X(access,                 access,                 FIXED, PATH,       INT)     \
    X(eaccess,                access,                 FIXED, PATH,       INT)     \
    X(faccessat,              faccessat,              FIXED, AT,         INT)     \
    X(readlink,               readlink,               FIXED, PATH,       SIZE)    \
    X(readlinkat,             readlinkat,             FIXED, AT,         SIZE)    \
    X(realpath,               realpath,               FIXED, PATH,       STRING)  \
    X(__realpath_chk,         realpath,               FIXED, PATH,       STRING)  \
    X(getcwd,                 getcwd,                 FIXED, NONE,       STRING)  \
    X(chdir,                  chdir,                  FIXED, PATH,       INT)     \
    X(mkdir,                  mkdir,                  FIXED, PATH,       INT)     \
    X(mkdirat,                mkdirat,                FIXED, AT,         INT)     \
    X(rmdir,                  rmdir,                  FIXED, PATH,       INT)     \
    X(unlink,                 unlink,                 FIXED, PATH,       INT)     \
    X(unlinkat,               unlinkat,               FIXED, AT,         INT)     \
    X(rename,                 rename,                 FIXED, PATHS,      INT)     \
    X(renameat,               renameat,               FIXED, AT,         INT)     \
    X(link,                   link,                   FIXED, PATHS,      INT)     \
    X(symlink,                symlink,                FIXED, PATHS,      INT)     \
    X(chmod,                  chmod,                  FIXED, PATH,       INT)     \
    X(chown,                  chown,                  FIXED, PATH,       INT)     \
    X(lchown,                 lchown,                 FIXED, PATH,       INT)     \
    X(truncate,               truncate,               FIXED, PATH,       INT)     \
    X(truncate64,             truncate,               FIXED, PATH,       INT)     \
    X(utimensat,              utimensat,              FIXED, AT,         INT)     \
    X(utimes,                 utimes,                 FIXED, PATH,       INT)

#define RR_SOCKET_FUNCTIONS(X)                                                    \
    X(socket,                 socket,                 FIXED, NONE,       INT)     \
    X(socketpair,             socketpair,             FIXED, NONE,       INT)     \
    X(connect,                connect,                FIXED, FD,         INT)     \
    X(bind,                   bind,                   FIXED, FD,         INT)     \
    X(listen,                 listen,                 FIXED, FD,         INT)     \
    X(accept,                 accept,                 FIXED, FD,         INT)     \
    X(accept4,                accept4,                FIXED, FD,         INT)     \
    X(shutdown,               shutdown,               FIXED, FD,         INT)     \
    X(getsockopt,             getsockopt,             FIXED, FD,         INT)     \
    X(setsockopt,             setsockopt,             FIXED, FD,         INT)     \
    X(getsockname,            getsockname,            FIXED, FD,         INT)     \
    X(getpeername,            getpeername,            FIXED, FD,         INT)     \
    X(recv,                   recv,                   FIXED, FD,         SIZE)    \
    X(__recv_chk,             recv,                   FIXED, FD,         SIZE)    \
    X(recvfrom,               recvfrom,               FIXED, FD,         SIZE)    \
    X(recvmsg,                recvmsg,                FIXED, FD,         SIZE)    \
    X(send,                   send,                   FIXED, FD,         SIZE)    \
    X(sendto,                 sendto,                 FIXED, FD,         SIZE)    \
    X(sendmsg,                sendmsg,                FIXED, FD,         SIZE)    \
    X(getaddrinfo,            getaddrinfo,            FIXED, HOST,       LOOKUP)  \
    X(getnameinfo,            getnameinfo,            SEVEN, NONE,       LOOKUP)  \
    X(gethostbyname,          gethostbyname,          FIXED, HOST,       FOUND)   \
    X(gethostbyaddr,          gethostbyaddr,          FIXED, NONE,       FOUND)

#define RR_WAIT_FUNCTIONS(X)                                                      \
    X(poll,                   poll,                   FIXED, POLL,       INT)     \
    X(__poll_chk,             poll,                   FIXED, POLL,       INT)     \
    X(ppoll,                  ppoll,                  FIXED, POLL,       INT)     \
    X(select,                 select,                 FIXED, NONE,       INT)     \
    X(pselect,                pselect,                FIXED, NONE,       INT)     \
    X(epoll_wait,             epoll_wait,             FIXED, FD,         INT)     \
    X(epoll_pwait,            epoll_pwait,            FIXED, FD,         INT)     \
    X(epoll_pwait2,           epoll_pwait2,           FIXED, FD,         INT)     \
    X(epoll_ctl,              epoll_ctl,              FIXED, FD,         INT)     \
    X(nanosleep,              nanosleep,              FIXED, NONE,       INT)     \
    X(usleep,                 usleep,                 FIXED, NONE,       INT)     \
    X(sleep,                  sleep,                  FIXED, NONE,       INT)     \
    X(clock_nanosleep,        clock_nanosleep,        FIXED, NONE,       CODE)    \
    X(pthread_cond_wait,      pthread_cond_wait,      FIXED, WAIT,       CODE)    \
    X(pthread_cond_timedwait, pthread_cond_timedwait, FIXED, TIMED_WAIT, CODE)

#define RR_PROCESS_FUNCTIONS(X)                                                   \
    X(fork,                   fork,                   FIXED, NONE,       INT)     \
    X(execve,                 execve,                 FIXED, PATH,       INT)     \
    X(execv,                  execve,                 FIXED, PATH,       INT)     \
    X(execvp,                 execve,                 FIXED, PATH,       INT)     \
    X(posix_spawn,            posix_spawn,            FIXED, PATH_2,     CODE)    \
    X(posix_spawnp,           posix_spawn,            FIXED, PATH_2,     CODE)    \
    X(system,                 system,                 FIXED, NONE,       INT)     \
    X(waitpid,                waitpid,                FIXED, NONE,       INT)     \
    X(wait4,                  wait4,                  FIXED, NONE,       INT)     \
    X(waitid,                 waitid,                 FIXED, NONE,       INT)     \
    X(kill,                   kill,                   FIXED, NONE,       INT)     \
    X(killpg,                 kill,                   FIXED, NONE,       INT)

#ifdef __APPLE__
#define RR_SYSTEM_FUNCTIONS(X)                                                    \
    X(kevent,                 kevent,                 FIXED, FD,         INT)     \
    X(stat$INODE64,           stat,                   FIXED, PATH,       INT)     \
    X(lstat$INODE64,          lstat,                  FIXED, PATH,       INT)     \
    X(fstat$INODE64,          fstat,                  FIXED, FD,         INT)     \
    X(fstatat$INODE64,        fstatat,                FIXED, AT,         INT)     \
    X(opendir$INODE64,        open,                   FIXED, PATH,       DIR)     \
    X(select$1050,            select,                 FIXED, NONE,       INT)     \
    X(select$DARWIN_EXTSN,    select,                 FIXED, NONE,       INT)     \
    X(realpath$DARWIN_EXTSN,  realpath,               FIXED, PATH,       STRING)  \
    X(sendfile,               sendfile,               FIXED, FD,         INT)
#else
#define RR_SYSTEM_FUNCTIONS(X)                                                    \
    X(sendfile,               sendfile,               FIXED, FD,         SIZE)
#endif

#define RR_FUNCTIONS(X)                                                           \
    RR_FILE_FUNCTIONS(X) RR_PATH_FUNCTIONS(X) RR_SOCKET_FUNCTIONS(X)              \
    RR_WAIT_FUNCTIONS(X) RR_PROCESS_FUNCTIONS(X) RR_SYSTEM_FUNCTIONS(X)
/* clang-format on */

#endif
