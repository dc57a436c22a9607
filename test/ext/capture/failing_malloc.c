/* A preloaded malloc. Once FAIL_FROM is set, it counts the calls that rrtrace's extension makes, and fails
 * those from that number to FAIL_TO. It leaves the file "failed" if it got that far. */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

void *glibc_malloc(size_t size) __asm__("__libc_malloc");
void *glibc_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *glibc_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static bool fails(void *caller) {
    static atomic_long calls;
    struct dl_find_object found;
    const char *from = getenv("FAIL_FROM");
    if (!from || _dl_find_object(caller, &found) != 0 || !strstr(found.dlfo_link_map->l_name, "/rrtrace.so"))
        return false;
    const char *to = getenv("FAIL_TO");
    long call = ++calls;
    if (call < strtol(from, NULL, 10) || (to && call > strtol(to, NULL, 10))) return false;
    mknod("failed", S_IFREG | 0600, 0);
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : glibc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : glibc_calloc(count, size);
}

void *realloc(void *memory, size_t size) {
    return fails(__builtin_return_address(0)) ? NULL : glibc_realloc(memory, size);
}
