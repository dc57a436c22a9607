/* Which method an event is about.  For the main Ractor, with the GVL. */
#ifndef RR_METHODS_METHODS_H
#define RR_METHODS_METHODS_H

#include <ruby.h>
#include <ruby/debug.h>

#include "methods/method_cache.h"

enum {
    RR_METHOD_SKIPPED = 1,      /* rrtrace's own, or left out by `only` and `except` */
    RR_METHOD_UNNAMED = 2,      /* its module may yet get a name, so it is looked at again */
    RR_METHOD_NAMES_THREAD = 4, /* Thread#name= */
    RR_METHOD_WRITER = 8,       /* reported as a C call, and named like an attribute's writer */
    RR_METHOD_OWN = 16,         /* a frame of rrtrace's own */
    RR_METHOD_UNTRACED = 32,    /* the frame below all that rrtrace runs for itself */
};

/* For a call, return, c_call, c_return, b_call or b_return event. */
rr_method rr_method_of(rb_trace_arg_t *event);

/* Whether this is the call of an attribute's or a Struct's writer on a frozen object. Those have no frame, so
 * the VM reports no return: the call is over at once, and the FrozenError is made in its caller's frame. */
bool rr_method_is_refused(rb_trace_arg_t *event, rr_method method);

/* Once, when the extension loads. */
void rr_methods_init(void);

#endif
