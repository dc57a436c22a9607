#include "platform/shared_memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <unistd.h>

#include "platform/clock.h"

#if defined(__linux__) && !defined(RR_PORTABLE)
/* The seal keeps one side from shrinking it under the other, which would end in SIGBUS. */
static int open_memory(size_t size) {
    int fd = memfd_create("rrtrace", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (fd < 0 || (fchmod(fd, 0600) == 0 && ftruncate(fd, (off_t)size) == 0 &&
                   fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK) == 0))
        return fd;
    close(fd);
    return -1;
}
#else
static int open_memory(size_t size) {
    char name[32]; /* the longest that macOS allows */
    snprintf(name, sizeof name, "/rrtrace%x.%x", (unsigned)getpid(), (unsigned)rr_clock_monotonic_ns());
    int fd = shm_open(name, O_RDWR | O_CREAT | O_EXCL, 0600);
    if (fd < 0) return -1;
    shm_unlink(name);
#ifdef __APPLE__
    if (ftruncate(fd, (off_t)size) == 0) return fd;
#else
    /* Here it lives in a file system, and touching a page that does not fit there ends in SIGBUS. */
    errno = posix_fallocate(fd, 0, (off_t)size);
    if (errno == 0) return fd;
#endif
    close(fd);
    return -1;
}
#endif

static bool map_descriptor(rr_shared *shared) {
    void *base = mmap(NULL, shared->size, PROT_READ | PROT_WRITE, MAP_SHARED, shared->fd, 0);
    shared->base = base == MAP_FAILED ? NULL : base;
    return shared->base != NULL;
}

static bool map_segment(rr_shared *shared) {
    struct shmid_ds segment;
    if (shmctl(shared->segment, IPC_STAT, &segment) != 0) return false;
    void *base = shmat(shared->segment, NULL, 0);
    shared->base = (intptr_t)base == -1 ? NULL : base;
    shared->size = segment.shm_segsz;
    return shared->base != NULL;
}

/* Linux counts a memory descriptor as a file, and kills a process that sizes one past `ulimit -f`. */
static bool exceeds_file_limit(size_t size) {
#ifdef __linux__
    struct rlimit limit;
    return getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < size;
#else
    (void)size;
    return false;
#endif
}

bool rr_shared_create(rr_shared *shared, size_t size, rr_error *error) {
    *shared = (rr_shared){.size = size, .fd = -1, .segment = -1};
    if (exceeds_file_limit(size)) {
        /* A segment is no file, and Linux lets the collector attach one that is already marked for removal.
         */
        shared->segment = shmget(IPC_PRIVATE, size, IPC_CREAT | 0600);
        if (shared->segment >= 0 && map_segment(shared)) shmctl(shared->segment, IPC_RMID, NULL);
    } else {
        shared->fd = open_memory(size);
        if (shared->fd >= 0) map_descriptor(shared);
    }
    if (shared->base) return true;
    rr_fail_errno(error, "cannot get %zu MiB of shared memory", size >> 20);
    if (shared->fd >= 0) close(shared->fd);
    if (shared->segment >= 0) shmctl(shared->segment, IPC_RMID, NULL);
    return false;
}

bool rr_shared_map(rr_shared *shared) {
    shared->base = NULL;
    if (shared->fd < 0) return map_segment(shared);
    struct stat file;
    if (fstat(shared->fd, &file) == 0) {
        shared->size = (size_t)file.st_size;
        map_descriptor(shared);
    }
    close(shared->fd);
    shared->fd = -1;
    return shared->base != NULL;
}

void rr_shared_unmap(rr_shared *shared) {
    if (shared->base && shared->segment >= 0)
        shmdt(shared->base);
    else if (shared->base)
        munmap(shared->base, shared->size);
    shared->base = NULL;
}

bool rr_shared_replace(rr_shared *shared, rr_shared *fresh, rr_error *error) {
    bool replaced = mmap(shared->base, shared->size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
                         fresh->fd, 0) != MAP_FAILED;
    if (replaced)
        shared->fd = fresh->fd;
    else
        rr_fail_errno(error, "cannot map new shared memory");
    if (!replaced && fresh->fd >= 0) close(fresh->fd);
    rr_shared_unmap(fresh);
    return replaced;
}

void rr_shared_prefault(void *start, size_t size) {
#if defined(MADV_POPULATE_WRITE) && !defined(RR_PORTABLE)
    madvise(start, size, MADV_POPULATE_WRITE);
#else
    (void)start, (void)size;
#endif
}
