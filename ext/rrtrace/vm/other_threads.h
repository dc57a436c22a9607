/* What can be learnt of the main Ractor's threads, and of the locks that they hold and wait for. After the
 * first two, these only read. They need the GVL, or else the GC held off and no Ruby code running. */
#ifndef RR_VM_OTHER_THREADS_H
#define RR_VM_OTHER_THREADS_H

#include "vm/stack.h"
#include "wire/record.h"

/* It calls Ruby. False on a Ruby where this cannot be done. Until it has succeeded there are no threads. */
bool rr_vm_threads_locate(void);

/* As Thread.list. */
VALUE rr_vm_threads(void);

/* The main thread after nil, and nil after the last. */
VALUE rr_vm_next_thread(VALUE thread);

bool rr_vm_is_thread(VALUE object);

/* As Thread#name and Thread#native_thread_id. The second gives 0 for none. */
VALUE rr_vm_thread_name(VALUE thread);
int rr_vm_thread_native_id(VALUE thread);

/* Whether rrtrace has made it, as its name says. */
bool rr_vm_thread_is_ours(VALUE thread);

/* Running, ready or suspended. */
rr_thread_state rr_vm_thread_state(VALUE thread);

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
