/* Thread-local data that is reached with no allocation, so even in a signal handler. */
#ifndef RR_BASE_THREAD_LOCAL_H
#define RR_BASE_THREAD_LOCAL_H

#include <stdint.h> /* which says whether this is glibc */

/* glibc needs the initial-exec model for that, which is also one load. musl sets the room aside in dlopen,
 * and refuses a library with that model. */
#ifdef __GLIBC__
#define RR_THREAD_LOCAL __thread __attribute__((tls_model("initial-exec")))
#else
#define RR_THREAD_LOCAL __thread
#endif

#endif
