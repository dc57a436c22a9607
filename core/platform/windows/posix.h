/* The POSIX functions that rrtrace uses and MinGW lacks, or has only for bytes of the local code page. The
 * build includes this ahead of every source on Windows, and include/ holds the missing headers' names. Paths
 * are UTF-8, files are binary, nothing is inherited, and an open file can be renamed or removed. */
#ifndef RR_PLATFORM_WINDOWS_POSIX_H
#define RR_PLATFORM_WINDOWS_POSIX_H

/* Ruby's header renames some of the same functions, so it has its say first. */
#ifdef RR_IN_RUBY
#include <ruby.h>
#undef near
#endif

#include <direct.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/compiler.h"

/* Files: files.c */

#undef PATH_MAX
#undef O_NONBLOCK
#undef stat
#undef fstat
#undef access
#undef ftruncate
#undef lseek
#define PATH_MAX 4096
#define O_CLOEXEC 0
#define O_NOCTTY 0
#define F_LOCK 1
#define O_NONBLOCK 0

struct rr_windows_stat {
    uint64_t st_dev, st_ino;
    unsigned st_mode, st_uid;
    int64_t st_size;
    time_t st_mtime;
    struct timespec st_ctim;
};

struct rr_windows_dirent {
    char d_name[1024];
};

int rr_windows_open(const char *path, int flags, ...);
int rr_windows_stat(const char *path, struct rr_windows_stat *file);
int rr_windows_fstat(int fd, struct rr_windows_stat *file);
int rr_windows_access(const char *path, int mode);
ssize_t rr_windows_pread(int fd, void *bytes, size_t size, int64_t offset);
ssize_t rr_windows_pwrite(int fd, const void *bytes, size_t size, int64_t offset);
int rr_windows_ftruncate(int fd, int64_t size);
/* Its one use is to take turns, and it locks a byte that no file reaches. */
int rr_windows_lockf(int fd, int command, int64_t size);
int rr_windows_mkostemps(char *path, int suffix_size, int flags);
int rr_windows_mkdir(const char *path, int mode);
int rr_windows_remove(const char *path);
int rr_windows_rename(const char *from, const char *to);
char *rr_windows_realpath(const char *path, char *resolved);
int rr_windows_scandir(const char *folder, struct rr_windows_dirent ***entries,
                       int (*wanted)(const struct rr_windows_dirent *),
                       int (*order)(const struct rr_windows_dirent **, const struct rr_windows_dirent **));
int rr_windows_alphasort(const struct rr_windows_dirent **a, const struct rr_windows_dirent **b);
int rr_windows_dprintf(int fd, const char *format, ...) RR_PRINTF(2, 3);

/* Windows has no modes: a file takes its folder's permissions. */
static inline int fchmod(int fd, unsigned mode) {
    (void)fd, (void)mode;
    return 0;
}

#define geteuid() 0U
#define open(...) rr_windows_open(__VA_ARGS__)
#define stat rr_windows_stat
#define fstat rr_windows_fstat
#define access(path, mode) rr_windows_access(path, mode)
#define lseek _lseeki64
#define pread rr_windows_pread
#define pwrite rr_windows_pwrite
#define ftruncate rr_windows_ftruncate
#define lockf rr_windows_lockf
#define mkostemps rr_windows_mkostemps
#define mkostemp(path, flags) rr_windows_mkostemps(path, 0, flags)
#define mkdir rr_windows_mkdir
#define unlink rr_windows_remove
#define remove(path) rr_windows_remove(path)
#define rename rr_windows_rename
#define realpath rr_windows_realpath
#define getcwd(room, size) rr_windows_realpath(".", room)
#define dirent rr_windows_dirent
#define scandir rr_windows_scandir
#define alphasort rr_windows_alphasort
#define dprintf rr_windows_dprintf

/* Waiting for the pipes of platform/channel.h: channel.c */

#undef POLLIN
#undef POLLOUT
#define POLLIN 0x300
#define POLLOUT 0x10

struct rr_windows_pollfd {
    int fd;
    short events, revents;
};

int rr_windows_poll(struct rr_windows_pollfd *fds, size_t count, int timeout_ms);

#define pollfd rr_windows_pollfd
#define poll rr_windows_poll

/* Text: text.c */

typedef void *iconv_t;

iconv_t rr_windows_iconv_open(const char *to, const char *from);
size_t rr_windows_iconv(iconv_t converter, char **from, size_t *from_size, char **to, size_t *room);
void *rr_windows_memmem(const void *text, size_t size, const void *wanted, size_t wanted_size);
char *rr_windows_strcasestr(const char *text, const char *wanted);
int rr_windows_wcwidth(uint32_t character);

#define iconv_open rr_windows_iconv_open
#define iconv rr_windows_iconv
#define iconv_close(converter) (void)(converter)
#define memmem rr_windows_memmem
#define strcasestr rr_windows_strcasestr
#define wcwidth rr_windows_wcwidth

/* The rest: system.c */

#undef CLOCK_REALTIME
#undef CLOCK_MONOTONIC
#undef CLOCK_PROCESS_CPUTIME_ID
#undef CLOCK_THREAD_CPUTIME_ID
#undef uid_t
#undef sigsetjmp
#undef siglongjmp

enum { CLOCK_REALTIME, CLOCK_MONOTONIC, CLOCK_PROCESS_CPUTIME_ID, CLOCK_THREAD_CPUTIME_ID };
enum { PROT_READ = 1, PROT_WRITE = 2, MAP_SHARED = 1, MAP_PRIVATE = 2, MAP_ANONYMOUS = 32, TIOCGWINSZ = 1 };

struct utsname {
    char nodename[256];
};

struct winsize {
    unsigned short ws_col;
};

int rr_windows_clock_gettime(int clock, struct timespec *time);
int rr_windows_nanosleep(const struct timespec *length, struct timespec *left);
/* Only for fresh memory. With no fork, there is nobody to share it with. */
void *rr_windows_mmap(void *place, size_t size, int protection, int flags, int fd, int64_t offset);
int rr_windows_munmap(void *base, size_t size);
int rr_windows_getentropy(void *bytes, size_t size);
int rr_windows_uname(struct utsname *machine);
int rr_windows_ioctl(int fd, int request, struct winsize *size);
/* TMPDIR is the user's temporary folder unless it is set. A thread's next call overwrites the answer. */
char *rr_windows_getenv(const char *name);
/* It ignores the signals that Windows never sends. */
void (*rr_windows_signal(int number, void (*handler)(int)))(int);

static inline int rr_windows_atfork(void (*before)(void), void (*in_parent)(void), void (*in_child)(void)) {
    (void)before, (void)in_parent, (void)in_child;
    return 0;
}

#undef pthread_atfork
#define pthread_atfork rr_windows_atfork
#define MAP_FAILED NULL
#define SIGHUP 101
#define SIGPIPE 102
#define SIGCHLD 103
#define SIGXFSZ 104
#define uid_t unsigned
#define sigjmp_buf jmp_buf
/* With no frame given, the jump does not unwind, which it could not do through every frame. */
#define sigsetjmp(place, mask) _setjmp(place, NULL)
#define siglongjmp longjmp
#define clock_gettime rr_windows_clock_gettime
#define nanosleep rr_windows_nanosleep
#define mmap rr_windows_mmap
#define munmap rr_windows_munmap
#define getentropy rr_windows_getentropy
#define uname rr_windows_uname
#define ioctl rr_windows_ioctl
#define getenv rr_windows_getenv
#define signal(number, handler) rr_windows_signal(number, handler)

#endif
