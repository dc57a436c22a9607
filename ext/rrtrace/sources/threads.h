/* Threads' states and names, and fibers' switches. All of these need the GVL. */
#ifndef RR_SOURCES_THREADS_H
#define RR_SOURCES_THREADS_H

#include <ruby.h>

/* The current thread is making calls after another did. This may run Thread#name. */
void rr_threads_notice(uint32_t thread);

void rr_threads_named(VALUE thread, VALUE name);

/* Records the names of all living threads. */
void rr_threads_read_names(void);

#endif
