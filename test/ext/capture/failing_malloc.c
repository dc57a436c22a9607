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

/* Neither libc's dlsym allocates when it finds the symbol. */
#define REAL(function) ((__typeof__(function) *)real(&known, #function))

static void *real(_Atomic(void *) *known, const char *name) {
    if (!*known) *known = dlsym(RTLD_NEXT, name);
    return *known;
}

static int holds(struct dl_phdr_info *library, size_t size, void *address) {
    (void)size;
    if (!strstr(library->dlpi_name, "/rrtrace.so")) return 0;
    for (const Elf64_Phdr *part = library->dlpi_phdr; part < library->dlpi_phdr + library->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD &&
            (uintptr_t)address - library->dlpi_addr - part->p_vaddr < part->p_memsz)
            return 1;
    return 0;
}

static bool fails(void *caller) {
    static atomic_long calls;
    const char *from = getenv("FAIL_FROM");
    if (!from || !dl_iterate_phdr(holds, caller)) return false;
    const char *to = getenv("FAIL_TO");
    long call = ++calls;
    if (call < strtol(from, NULL, 10) || (to && call > strtol(to, NULL, 10))) return false;
    mknod("failed", S_IFREG | 0600, 0);
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    static _Atomic(void *) known;
    return fails(__builtin_return_address(0)) ? NULL : REAL(malloc)(size);
}

void *calloc(size_t count, size_t size) {
    static _Atomic(void *) known;
    return fails(__builtin_return_address(0)) ? NULL : REAL(calloc)(count, size);
}

void *realloc(void *memory, size_t size) {
    static _Atomic(void *) known;
    return fails(__builtin_return_address(0)) ? NULL : REAL(realloc)(memory, size);
}
