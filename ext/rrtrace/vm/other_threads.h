/* What one thread can learn of the others in its Ractor, and of the locks that they hold and wait for. All of
 * it needs the GVL. Only rr_vm_threads_locate calls Ruby; the rest take no interrupt, and may allocate. */
#ifndef RR_VM_OTHER_THREADS_H
#define RR_VM_OTHER_THREADS_H

#include "vm/stack.h"

/* False on a Ruby where this cannot be done. Until it has succeeded there are no threads and no stacks. */
bool rr_vm_threads_locate(void);

/* As Thread.list and Thread#name. */
VALUE rr_vm_threads(void);
VALUE rr_vm_thread_name(VALUE thread);

/* That of the thread's current fiber, or NULL. */
const rr_vm_stack *rr_vm_thread_stack(VALUE thread);

/* A Mutex's identity, which unlike the object's address does not change. */
const void *rr_vm_mutex_identity(VALUE mutex);

/* The thread with a fiber that holds the Mutex, or nil. */
VALUE rr_vm_mutex_holder(VALUE mutex);

/* The Mutex that the thread is blocked on, or nil. It may be one of the VM's own, which has no class. */
VALUE rr_vm_mutex_awaited(VALUE thread);

/* The Mutex inside a Monitor, or nil for any other object. */
VALUE rr_vm_monitor_mutex(VALUE object);

#endif
