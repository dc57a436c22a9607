/* Turns the core's errors into Ruby's. */
#ifndef RR_VM_ERRORS_H
#define RR_VM_ERRORS_H

#include <ruby.h>

#include "base/error.h"

/* Raises Rrtrace::Error. */
static inline _Noreturn void rr_raise(const rr_error *error) {
    rb_exc_raise(rb_exc_new_str(rb_path2class("Rrtrace::Error"), rb_utf8_str_new_cstr(error->message)));
}

#endif
