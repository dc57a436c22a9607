/* A system call is shown under the name that the kernel and strace give it, which is often not libc's. */
#ifndef RR_SOURCES_SYSCALLS_KERNEL_NAMES_H
#define RR_SOURCES_SYSCALLS_KERNEL_NAMES_H

/* A function that makes several system calls, such as getaddrinfo, keeps its own name. */
const char *rr_kernel_name(const char *function);

#endif
