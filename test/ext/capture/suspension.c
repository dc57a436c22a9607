/* Preloaded, it plays a machine that was suspended: CLOCK_MONOTONIC is behind by the nanoseconds that the
 * file $SUSPENDED holds, while the processor's counter has run on. */
#include <dlfcn.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const volatile int64_t *behind;

__attribute__((constructor)) static void map_file(void) {
    const char *path = getenv("SUSPENDED");
    int fd = path ? open(path, O_RDONLY) : -1;
    if (fd < 0) abort();
    behind = mmap(NULL, sizeof *behind, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
    static int (*real)(clockid_t, struct timespec *);
    if (!real) *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    int result = real(clock, time);
    if (result || clock != CLOCK_MONOTONIC || !behind) return result;
    int64_t ns = time->tv_sec * 1000000000 + time->tv_nsec - *behind;
    *time = (struct timespec){ns / 1000000000, ns % 1000000000};
    return 0;
}
