/* The native thread that asks the VM for samples. It ticks at random intervals, so that no work can run in
 * step with it. When its requests go unanswered, as in an idle process, it all but stops until one is. */
#ifndef RR_SOURCES_SAMPLES_TIMER_H
#define RR_SOURCES_SAMPLES_TIMER_H

#include <stdatomic.h>

#include "vm/frames.h"
#include "vm/jobs.h"

/* Once, when the extension loads. */
void rr_timer_init(void);

/* These three need the GVL. `job` must call rr_timer_answer. The first returns 0 or an errno, and also starts
 * the timer anew in a forked child. */
int rr_timer_start(const rr_vm_job *job, int64_t interval_ns);
void rr_timer_stop(void);

typedef struct {
    rr_vm_glimpse glimpse; /* from the latest tick */
    bool overdue;          /* more than one tick has asked */
    int64_t idle_ns;       /* without RR_VM_THREAD_EVENTS: how long no thread had run when this one woke */
} rr_tick;

rr_tick rr_timer_answer(void);

/* The rest are for any thread. */

/* The time that samples are weighed by: CLOCK_MONOTONIC at the latest tick, or now while the timer rests.
 * Weighing by the moment of the sample would favour the code that keeps a sample waiting. */
int64_t rr_timer_now(void);

bool rr_timer_is_asking(void);

/* A thread is ending, and its stack must not be looked at again. */
void rr_timer_look_away(void);

#endif
