/* One call of a libc function, on its way to the original. This runs wherever libc's function may: without
 * the GVL, on threads that Ruby does not know, in signal handlers and in a vfork child. It holds no lock and
 * no state while the original runs, so that call may be cancelled or left by longjmp. */
#ifndef RR_SOURCES_SYSCALLS_CALL_H
#define RR_SOURCES_SYSCALLS_CALL_H

#include <stdatomic.h>

#include "platform/imports.h"

/* Every function takes integers or pointers, and returns one, so a few signatures serve them all. Apple's ARM
 * ABI passes the arguments of a variable list elsewhere than fixed ones. */
typedef enum {
    RR_FORM_FIXED, /* up to six: all in registers */
    RR_FORM_SEVEN,
    RR_FORM_TWO, /* two, then a variable list of at most one */
    RR_FORM_THREE,
} rr_syscall_form;

/* What the first arguments are. Those that end in _2 start at the second. */
typedef enum {
    RR_SUBJECT_NONE,
    RR_SUBJECT_FD,
    RR_SUBJECT_FD_2,
    RR_SUBJECT_PATH,
    RR_SUBJECT_PATH_2,
    RR_SUBJECT_AT, /* a folder's fd and a path */
    RR_SUBJECT_AT_2,
    RR_SUBJECT_PATHS,
    RR_SUBJECT_DIR,
    RR_SUBJECT_HOST,
    RR_SUBJECT_POLL,
    RR_SUBJECT_WAIT, /* a condition and its mutex */
    RR_SUBJECT_TIMED_WAIT,
} rr_syscall_subject;

typedef enum {
    RR_RESULT_INT,    /* -1 and errno */
    RR_RESULT_SIZE,   /* likewise, in 64 bits */
    RR_RESULT_CODE,   /* 0, or the error itself */
    RR_RESULT_YES,    /* 1, or 0 and errno */
    RR_RESULT_STRING, /* NULL and errno; the kernel gives the size */
    RR_RESULT_DIR,    /* NULL and errno; the kernel gives the fd */
    RR_RESULT_FOUND,  /* NULL, with no errno */
    RR_RESULT_LOOKUP, /* 0, or an EAI_ code */
} rr_syscall_result;

typedef struct {
    const rr_import *import;
    const char *function;
    rr_syscall_form form;
    rr_syscall_subject subject;
    rr_syscall_result result;
    uint32_t name;
} rr_syscall;

/* Whether this session asked for system calls. */
extern atomic_bool rr_syscalls_wanted;

/* Learns the names of errors. Once, with the GVL. */
void rr_syscalls_learn_errors(void);

/* Calls the original, and records that. `caller` is the address that the replacement returns to. */
long rr_syscall_make(const rr_syscall *call, const long *arguments, const void *caller);

/* The thread is about to call vfork. */
void rr_syscall_before_vfork(uint32_t name);
void rr_syscall_forget_vfork(void);

#endif
