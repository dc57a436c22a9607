/* The source of system calls: a replacement for each function in functions.h, put in place of libc's while a
 * session wants them. */
#include "capture/names.h"
#include "platform/imports.h"
#include "sources/source.h"

#if RR_IMPORTS

#include <errno.h>
#include <stdarg.h>

#include "platform/clock.h"
#include "sources/syscalls/call.h"
#include "sources/syscalls/functions.h"
#include "sources/syscalls/housekeeping.h"
#include "sources/syscalls/kernel_names.h"

#define AS_PLACE(symbol, ...) AT_##symbol,
enum { RR_FUNCTIONS(AS_PLACE) FUNCTIONS, AT_VFORK = FUNCTIONS, AT_DLSYM, AT_EXIT, IMPORTS };

static rr_import imports[IMPORTS];

#define AS_CALL(symbol, function, form, subject, result)                                                     \
    {&imports[AT_##symbol], #function, RR_FORM_##form, RR_SUBJECT_##subject, RR_RESULT_##result, 0},
static rr_syscall calls[] = {RR_FUNCTIONS(AS_CALL)};
static uint32_t vfork_name;

#define MAKE(place, ...) rr_syscall_make(&calls[place], (long[]){__VA_ARGS__}, __builtin_return_address(0))

#define REPLACE_FIXED(name, place)                                                                           \
    static long name(long a, long b, long c, long d, long e, long f) {                                       \
        return MAKE(place, a, b, c, d, e, f);                                                                \
    }

#define REPLACE_SEVEN(name, place)                                                                           \
    static long name(long a, long b, long c, long d, long e, long f, int g) {                                \
        return MAKE(place, a, b, c, d, e, f, g);                                                             \
    }

/* The optional argument is read whether or not it was passed, as libc's own fcntl does. */
#define READ_OPTIONAL(after)                                                                                 \
    va_list rest;                                                                                            \
    va_start(rest, after);                                                                                   \
    long optional = va_arg(rest, long);                                                                      \
    va_end(rest)

#define REPLACE_TWO(name, place)                                                                             \
    static long name(long a, long b, ...) {                                                                  \
        READ_OPTIONAL(b);                                                                                    \
        return MAKE(place, a, b, optional);                                                                  \
    }

#define REPLACE_THREE(name, place)                                                                           \
    static long name(long a, long b, long c, ...) {                                                          \
        READ_OPTIONAL(c);                                                                                    \
        return MAKE(place, a, b, c, optional);                                                               \
    }

#define AS_REPLACEMENT(symbol, function, form, ...) REPLACE_##form(replace_##symbol, AT_##symbol)
RR_FUNCTIONS(AS_REPLACEMENT)

/* Job runners end their children with `exit!`, straight after the job that is being saved. */
static void replace_exit(int status) {
    rr_before_vanishing();
    ((void (*)(int))imports[AT_EXIT].original)(status);
}

RR_IMPORTS_DETOUR(rr_syscalls_vfork, rr_syscalls_before_vfork);
RR_IMPORTS_DETOUR(rr_syscalls_dlsym, rr_syscalls_before_dlsym);

#define AS_IMPORT(symbol, ...) {#symbol, (void *)replace_##symbol, NULL},
static rr_import imports[IMPORTS] = {
    RR_FUNCTIONS(AS_IMPORT)[AT_VFORK] = {"vfork", (void *)rr_syscalls_vfork, NULL},
    [AT_DLSYM] = {"dlsym", (void *)rr_syscalls_dlsym, NULL},
    [AT_EXIT] = {"_exit", (void *)replace_exit, NULL},
};

static atomic_flag patching = ATOMIC_FLAG_INIT;

static void begin_patching(void) {
    while (atomic_flag_test_and_set(&patching)) rr_clock_sleep(RR_MS / 10);
}

static void redirect(void) {
    if (!rr_imports_redirect(imports, IMPORTS))
        rr_add_note("syscalls_unseen",
                    "Some system calls are not seen: the system refused a change to a library's imports.");
}

void *rr_syscalls_before_vfork(void) {
    rr_syscall_before_vfork(vfork_name);
    return imports[AT_VFORK].original;
}

/* Whoever loads a library looks up a symbol in it next, so an extension is patched before its Init function
 * runs. The caller may hold the loader's lock, which whoever is patching may be waiting for. */
void *rr_syscalls_before_dlsym(void) {
    if (!atomic_flag_test_and_set(&patching)) {
        int before = errno;
        if (rr_syscalls_wanted) redirect();
        errno = before;
        atomic_flag_clear(&patching);
    }
    return imports[AT_DLSYM].original;
}

static uint32_t name_for(const char *function) {
    return rr_name_intern(RR_KIND_SYSCALL, rr_bytes_of(rr_kernel_name(function)), (rr_bytes){0}, 0);
}

static void start(VALUE options) {
    if (!rr_setting_has(options, "events", "syscalls")) return;
    if (!vfork_name) {
        rr_housekeeping_learn();
        rr_syscalls_learn_errors();
        for (size_t at = 0; at < FUNCTIONS; at++) calls[at].name = name_for(calls[at].function);
        vfork_name = name_for("vfork");
    }
    begin_patching();
    redirect();
    rr_syscalls_wanted = true;
    atomic_flag_clear(&patching);
}

static void stop(void) {
    if (!rr_syscalls_wanted) return;
    begin_patching();
    rr_syscalls_wanted = false;
    rr_imports_restore(imports, IMPORTS);
    atomic_flag_clear(&patching);
}

static void forked(void) {
    atomic_flag_clear(&patching);
    rr_syscall_forget_vfork();
}

const rr_source rr_source_syscalls = {.start = start, .stop = stop, .forked = forked};

#else

static void start(VALUE options) {
    if (rr_setting_has(options, "events", "syscalls"))
        rr_add_note("syscalls_unseen",
                    "System calls are not seen: this build of rrtrace cannot watch them on this platform.");
}

const rr_source rr_source_syscalls = {.start = start};

#endif
