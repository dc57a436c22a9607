/* What each thread is doing now, and since when. */
#ifndef RR_SOURCES_HANGS_THREAD_STATES_H
#define RR_SOURCES_HANGS_THREAD_STATES_H

#include <ruby.h>

#include "wire/record.h"

typedef struct {
    rr_thread_state state; /* running, ready or suspended */
    int64_t for_ns;        /* at least; or -1 if that is not known */
} rr_thread_now;

/* From the VM's hook on threads' states. */
void rr_thread_states_see(uint32_t thread, rr_thread_state state);

/* How many threads are waiting for the GVL. Always 0 on Ruby 3.1. */
uint32_t rr_thread_states_count_ready(void);

/* When an epoch begins. */
void rr_thread_states_forget(void);

/* These two need the GVL, or a look by the watchdog. */
rr_thread_now rr_thread_state_of(VALUE thread);

/* The part of the last `ns` that no earlier call has taken for this thread. */
int64_t rr_thread_states_take(uint32_t thread, int64_t ns);

#endif
