/* Samples: the whole stack of the thread that is running, about once an interval. A suspended thread's stack
 * does not change, so it costs nothing until it wakes, and then one sample stands for its whole wait. */
#ifndef RR_SOURCES_SAMPLES_SAMPLES_H
#define RR_SOURCES_SAMPLES_SAMPLES_H

#include <ruby.h>

#include "wire/details.h"
#include "wire/record.h"

/* From the VM's hook on threads' states. It does nothing unless samples are being taken. */
void rr_samples_see_state(uint32_t thread, rr_thread_state state);

/* Has the sampler's job call `also` each time, which then needs no wake-up of its own. */
void rr_samples_on_tick(void (*also)(void));

/* For Ruby 3.1, which has no hook on threads' states: around a system call in which the VM blocks a thread.
 * If another thread answered the timer meanwhile, this one is sampled as it wakes. Safe in a signal handler.
 */
unsigned rr_samples_before_wait(void);
void rr_samples_after_wait(unsigned before);

bool rr_samples_active(void);

/* For a sample that is taken of another thread: its time that no sample stands for yet. False if no count of
 * that is kept. */
bool rr_samples_take_weight(uint32_t thread, rr_thread_state state, int64_t *ns);

/* Like rr_emit, and adds the running fiber's stack to the details if samples are being taken. */
void rr_emit_with_stack(rr_record_type type, uint32_t name, const rr_details *details);

#endif
