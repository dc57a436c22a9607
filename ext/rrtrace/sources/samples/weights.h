/* How much of each thread's time no sample stands for yet. Time counts while a thread runs or is suspended,
 * and not while it waits for the GVL, which its states show. All times are rr_timer_now's. */
#ifndef RR_SOURCES_SAMPLES_WEIGHTS_H
#define RR_SOURCES_SAMPLES_WEIGHTS_H

#include <stdbool.h>
#include <stdint.h>

#include "sources/samples/timer.h"
#include "wire/record.h"

typedef struct {
    int64_t ns;
    bool suspended; /* for most of it */
} rr_weight;

void rr_weights_start(int64_t interval_ns);

/* From the VM's hook. True if the thread has just begun to run, and should be sampled before it moves on. */
bool rr_weights_change_state(uint32_t thread, rr_thread_state state);

/* These two leave the thread with no weight. The first is for the running thread itself. The second is for
 * whoever looks at another, which without RR_VM_THREAD_EVENTS must be the one that has the GVL. */
rr_weight rr_weights_take(uint32_t thread, const rr_tick *tick);
int64_t rr_weights_take_other(uint32_t thread);

/* The thread is of another Ractor. */
void rr_weights_ignore(uint32_t thread);

#endif
