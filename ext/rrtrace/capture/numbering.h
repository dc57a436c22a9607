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

/* The number of any Ruby thread, even one that is dead or not yet started, or 0 if it has none. Needs the
 * GVL. */
uint32_t rr_context_number_of(VALUE thread);

/* Numbers a thread that has started and not exited. Needs no GVL. Always 0 without RR_VM_THREAD_DATA. */
uint32_t rr_context_number_living(VALUE thread);

/* Without RR_VM_THREAD_DATA, a thread numbers itself when it first runs, which a stuck one never does. This
 * keeps a number for one that began before the session and has not run since. Needs the GVL. */
void rr_context_number_waiting(VALUE thread);

/* Numbers the running fiber. Needs the GVL and may allocate. */
rr_context rr_context_new_fiber(void);

#endif
