/* Redirects the calls that this process's libraries make to libc, by rewriting the pointers that the dynamic
 * loader filled in for them. It needs no privilege and can be undone. The library that holds this code is
 * left alone, and so are libc's calls to itself, which go through no such pointer.
 *
 * imports_elf.c and imports_macho.c implement it. Elsewhere RR_IMPORTS is 0 and there is nothing to call. */
#ifndef RR_PLATFORM_IMPORTS_H
#define RR_PLATFORM_IMPORTS_H

#if defined(RR_PORTABLE) || !(defined(__x86_64__) || defined(__aarch64__)) || defined(__arm64e__)
#define RR_IMPORTS 0
#elif defined(__linux__) || defined(__APPLE__)
#define RR_IMPORTS 1
#else
#define RR_IMPORTS 0
#endif

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    const char *symbol;
    void *replacement; /* must work for ever: a library may have copied the pointer */
    void *original;    /* set before the first call of the replacement, and then never changed */
} rr_import;

/* Only one thread at a time may be in these two, and `imports` is the same table every time.
 *
 * The first takes in the libraries that it has not yet seen, and is cheap if there are none. It is false if
 * the system refused a change. Both may clear dlerror(). */
bool rr_imports_redirect(rr_import *imports, size_t count);
void rr_imports_restore(rr_import *imports, size_t count);

typedef struct {
    uintptr_t start, size;
} rr_extent;

static inline bool rr_extent_holds(rr_extent extent, uintptr_t address) {
    return address - extent.start < extent.size;
}

/* The memory of the library or program that holds `address`, or an empty extent. */
rr_extent rr_imports_library_at(const void *address);

/* Asks the kernel whether the page at `address` can be read. Safe in a signal handler. May change errno. */
bool rr_imports_can_read(const void *address);

/* Defines `name`, a replacement that calls `void *hook(void)` and then jumps to the address that it returns,
 * with up to two arguments and the caller's return address intact. No C function can stand in for vfork,
 * whose child would overwrite its frame, or for dlsym, which looks at who called it. */
#define RR_IMPORTS_DETOUR(name, hook)                                                                        \
    void name(void);                                                                                         \
    __attribute__((used)) void *hook(void);                                                                  \
    __asm__(RR_DETOUR_OPEN(#name) ".cfi_startproc\n" RR_DETOUR_BODY(#hook) ".cfi_endproc\n" RR_DETOUR_CLOSE)

#ifdef __APPLE__
#define RR_DETOUR_PREFIX "_"
#define RR_DETOUR_OPEN(name) ".text\n.p2align 4\n.globl _" name "\n.private_extern _" name "\n_" name ":\n"
#define RR_DETOUR_CLOSE ""
#else
#define RR_DETOUR_PREFIX ""
#define RR_DETOUR_OPEN(name)                                                                                 \
    ".pushsection .text\n.p2align 4\n.globl " name "\n.hidden " name "\n.type " name ", %function\n" name    \
    ":\n"
#define RR_DETOUR_CLOSE ".popsection\n"
#endif

/* clang-format off */
#ifdef __x86_64__
#define RR_DETOUR_BODY(hook)                                 \
    "endbr64\n"                                              \
    "sub $24, %rsp\n .cfi_adjust_cfa_offset 24\n"            \
    "mov %rdi, (%rsp)\n mov %rsi, 8(%rsp)\n"                 \
    "call " RR_DETOUR_PREFIX hook "\n"                       \
    "mov (%rsp), %rdi\n mov 8(%rsp), %rsi\n"                 \
    "add $24, %rsp\n .cfi_adjust_cfa_offset -24\n"           \
    "jmp *%rax\n"
#else
#define RR_DETOUR_BODY(hook)                                 \
    "hint 34\n" /* bti c */                                  \
    "stp x29, x30, [sp, #-32]!\n .cfi_def_cfa_offset 32\n"   \
    ".cfi_offset 29, -32\n .cfi_offset 30, -24\n"            \
    "stp x0, x1, [sp, #16]\n"                                \
    "bl " RR_DETOUR_PREFIX hook "\n"                         \
    "mov x16, x0\n"                                          \
    "ldp x0, x1, [sp, #16]\n"                                \
    "ldp x29, x30, [sp], #32\n .cfi_def_cfa_offset 0\n"      \
    ".cfi_restore 29\n .cfi_restore 30\n"                    \
    "br x16\n"
#endif
/* clang-format on */

#endif
