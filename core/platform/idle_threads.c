#include "platform/idle_threads.h"

#ifdef __linux__

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/map.h"
#include "platform/clock.h"
#include "platform/kept_fd.h"

/* What getdents64 gives. opendir would take a descriptor from under the program at each look. */
typedef struct {
    uint64_t inode, offset;
    unsigned short size;
    unsigned char type;
    char name[];
} entry;

static rr_kept_fd tasks = {.fd = -1};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rr_map first_seen; /* from a thread's mark to the time of the first look that found it */
static bool opened;

/* It stays the same for as long as the thread does not run. 0 if there is no such thread. */
static uint64_t mark_of(int native_id) {
    enum { THREAD_CPU_CLOCK = 6 }; /* as pthread_getcpuclockid spells it */
    struct timespec used;
    if (clock_gettime((clockid_t)(~(unsigned)native_id << 3 | THREAD_CPU_CLOCK), &used) != 0) return 0;
    return (uint64_t)native_id << 42 ^ ((uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec);
}

void rr_idle_threads_open(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    first_seen = (rr_map){0};
    rr_kept_fd_close(&tasks);
    int fd = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    opened = fd >= 0;
    if (opened) tasks = rr_keep_fd(fd);
}

static void note(rr_map *seen, int native_id, int64_t now) {
    uint64_t mark = native_id > 0 ? mark_of(native_id) : 0, before = rr_map_get(&first_seen, mark);
    if (mark) rr_map_set(seen, mark, before ? before : (uint64_t)now);
}

void rr_idle_threads_look(void) {
    int fd = rr_kept_fd_get(&tasks);
    if (fd < 0 || lseek(fd, 0, SEEK_SET) != 0) return;
    rr_map seen = {0};
    uint64_t room[512];
    for (long size; (size = syscall(SYS_getdents64, fd, room, sizeof room)) > 0;)
        for (const char *at = (char *)room; at < (char *)room + size; at += ((const entry *)at)->size)
            note(&seen, (int)strtol(((const entry *)at)->name, NULL, 10), rr_clock_monotonic_ns());
    pthread_mutex_lock(&lock);
    rr_map_free(&first_seen);
    first_seen = seen;
    pthread_mutex_unlock(&lock);
}

int64_t rr_idle_thread_ns(int native_id) {
    uint64_t mark = opened && native_id > 0 ? mark_of(native_id) : 0;
    if (!mark) return -1;
    pthread_mutex_lock(&lock);
    int64_t since = (int64_t)rr_map_get(&first_seen, mark);
    pthread_mutex_unlock(&lock);
    return since ? rr_clock_monotonic_ns() - since : 0;
}

#else

void rr_idle_threads_open(void) {}

void rr_idle_threads_look(void) {}

int64_t rr_idle_thread_ns(int native_id) {
    (void)native_id;
    return -1;
}

#endif
