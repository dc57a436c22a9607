/* What the VM tells of its threads and Ractors. */
#ifndef RR_VM_THREADS_H
#define RR_VM_THREADS_H

#include <stdbool.h>

#include "vm/vm.h"
#include "wire/record.h"

void rr_vm_threads_init(void);

bool rr_in_main_ractor(void);

/* With the main one. It calls Ruby. */
long rr_vm_ractor_count(void);

/* The memory of the main Ractor's own structure, which holds its GVL. In the main Ractor. */
void rr_vm_main_ractor_memory(uintptr_t *start, uintptr_t *size);

/* A number kept on a Ruby thread, out of the program's sight; at first 0. These need the GVL. A frozen thread
 * keeps the one that it has. */
uint64_t rr_vm_thread_tag(VALUE thread);
void rr_vm_set_thread_tag(VALUE thread, uint64_t tag);

/* Runs under the scheduler's lock, mostly without the GVL. `thread` is nil without RR_VM_THREAD_DATA, and the
 * event is then about the calling native thread. */
typedef void (*rr_vm_state_hook)(rr_thread_state state, VALUE thread);

/* These do nothing without RR_VM_THREAD_EVENTS. There is one hook, which is the same every time. */
void rr_vm_watch_states(rr_vm_state_hook hook);
void rr_vm_unwatch_states(void);

/* A child can inherit the hooks' lock held, and removing one would then hang, so there the hook stays. */
void rr_vm_states_forked(void);

#endif
