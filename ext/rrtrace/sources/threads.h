/* Threads' states and names, and fibers' switches. All of these need the GVL, or a look by the watchdog. */
#ifndef RR_SOURCES_THREADS_H
#define RR_SOURCES_THREADS_H

#include <ruby.h>

#include "base/buffer.h"

void rr_threads_named(VALUE thread, VALUE name);

/* Appends its name, or "main", or "thread 7". */
void rr_label_thread(rr_buffer *out, VALUE thread);

#endif
