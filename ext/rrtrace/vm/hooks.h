/* The VM goes through its whole list of hooks at every event, and each one costs every call about a
 * nanosecond. So the sources that listen for a whole session share one. Not for internal events, which need
 * their own. */
#ifndef RR_VM_HOOKS_H
#define RR_VM_HOOKS_H

#include "vm/vm.h"

/* From a source's `start`. The handler gets these events, in the main Ractor, until the session stops. */
void rr_hooks_want(rr_vm_hook handler, rb_event_flag_t events);

/* The same, for the one handler that the VM calls directly. It hands the others' events to rr_hooks_pass_on.
 */
void rr_hooks_want_first(rr_vm_hook handler, rb_event_flag_t events);
void rr_hooks_pass_on(VALUE data, rb_trace_arg_t *event);

/* For the session. */
void rr_hooks_install(void);
void rr_hooks_remove(void);

#endif
