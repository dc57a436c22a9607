#include "vm/hooks.h"

#include "base/memory.h"

typedef struct {
    rr_vm_hook handler;
    rb_event_flag_t events;
} listener;

static RR_ARRAY(listener) listeners;
static listener installed = {rr_hooks_pass_on, 0};

void rr_hooks_want(rr_vm_hook handler, rb_event_flag_t events) {
    *RR_PUSH(listeners) = (listener){handler, events};
    installed.events |= events;
}

void rr_hooks_want_first(rr_vm_hook handler, rb_event_flag_t events) {
    installed = (listener){handler, installed.events | events};
}

void rr_hooks_pass_on(VALUE data, rb_trace_arg_t *event) {
    for (size_t at = 0; at < listeners.count; at++)
        if (listeners.items[at].events & rb_tracearg_event_flag(event))
            listeners.items[at].handler(data, event);
}

void rr_hooks_install(void) {
    if (installed.events) rr_vm_add_hook(installed.handler, installed.events);
}

void rr_hooks_remove(void) {
    if (installed.events) rr_vm_remove_hook(installed.handler);
    installed = (listener){rr_hooks_pass_on, 0};
    listeners.count = 0;
}
