/* A stack is embedded in its Fiber, at an offset that differs between builds. One event reveals it. */
#include "vm/stack.h"

static ptrdiff_t offset_in_fiber;

static const char *current_fiber(void) {
    return RTYPEDDATA_DATA(rb_fiber_current());
}

static void measure(VALUE tracepoint, void *unused) {
    (void)unused;
    const rr_vm_stack *stack = rr_vm_stack_of(rb_tracearg_from_tracepoint(tracepoint));
    if (stack) offset_in_fiber = (const char *)stack - current_fiber();
}

void rr_vm_stack_locate(void) {
    if (offset_in_fiber || !RR_VM_LAYOUT_KNOWN) return;
    VALUE tracepoint = rb_tracepoint_new(Qnil, RUBY_EVENT_SCRIPT_COMPILED, measure, NULL);
    rb_tracepoint_enable(tracepoint);
    rr_vm_prepare_eval();
    rb_eval_string("nil");
    rb_tracepoint_disable(tracepoint);
}

const rr_vm_stack *rr_vm_stack_current(void) {
    return offset_in_fiber ? (const rr_vm_stack *)(current_fiber() + offset_in_fiber) : NULL;
}
