/* Gives threads and fibers their numbers. */
#ifndef RR_CAPTURE_NUMBERING_H
#define RR_CAPTURE_NUMBERING_H

#include <ruby.h>

#include "state.h"

void rr_context_new_epoch(void);

/* For any thread at any time. A thread that Ruby does not know is numbered too. */
rr_context rr_context_native(void);

/* This native thread now runs that Ruby thread, or a new one if `thread` is 0. */
void rr_context_enter_thread(uint32_t thread);

/* A Ruby thread's number. Before Ruby 3.3 it is 0 until the thread has been seen to run. */
uint32_t rr_context_number_of(VALUE thread);

/* Numbers the running fiber. Needs the GVL and may allocate. */
rr_context rr_context_new_fiber(void);

#endif
