/* Work that the VM runs for us, on the thread that holds the GVL, when that next checks for interrupts. */
#ifndef RR_VM_JOBS_H
#define RR_VM_JOBS_H

#include "vm/vm.h"

typedef struct {
    void (*run)(void *unused);
    unsigned handle;
} rr_vm_job;

/* On a Ruby thread, and safe in a signal handler. False if the VM has no room for another job. */
bool rr_vm_job_prepare(rr_vm_job *job);

/* For any thread. One that Ruby does not know reaches the thread that last held the main Ractor's GVL, and
 * must keep the GC from freeing that thread's fiber meanwhile. It sends no signal and wakes nobody. */
void rr_vm_job_request(const rr_vm_job *job);

/* With the GVL, before the first request from a thread that Ruby does not know. */
void rr_vm_jobs_allow_foreign(void);

static inline void rr_vm_soon(void (*run)(void *)) {
    rr_vm_job job = {.run = run};
    if (rr_vm_job_prepare(&job)) rr_vm_job_request(&job);
}

#endif
