/* The numbers of the Ruby threads that are alive in this epoch, for hooks that run without the GVL. It takes
 * no lock.
 *
 * The VM's own storage for tools, rb_internal_thread_specific_get, will not do. It has only eight keys,
 * refuses the first while a second Ractor lives, and crashes on a thread that was dead or not yet started
 * then. */
#ifndef RR_CAPTURE_LIVING_THREADS_H
#define RR_CAPTURE_LIVING_THREADS_H

#include <ruby.h>

/* 0 if it has none. */
uint32_t rr_living_thread_number(VALUE thread);

/* May allocate. */
void rr_living_thread_add(VALUE thread, uint32_t number);

void rr_living_thread_remove(VALUE thread);

#endif
