/* Threads' states and names, and fibers' switches. All of these need the GVL. */
#ifndef RR_SOURCES_THREADS_H
#define RR_SOURCES_THREADS_H

#include <ruby.h>

void rr_threads_named(VALUE thread, VALUE name);

#endif
