/* Which method an event is about. Naming a method is slow, so the answer is cached under the VM's own objects
 * until the GC may have freed or moved them. For the main Ractor, with the GVL. */
#ifndef RR_METHODS_H
#define RR_METHODS_H

#include <ruby.h>
#include <ruby/debug.h>

#include "base/compiler.h"
#include "wire/kind.h"

enum {
    RR_METHOD_SKIPPED = 1,     /* rrtrace's own, or left out by `only` and `except` */
    RR_METHOD_UNNAMED = 2,     /* its module may yet get a name, so it is looked at again */
    RR_METHOD_NAMES_THREAD = 4 /* Thread#name= */
};

typedef struct {
    uint32_t name;
    uint32_t flags;
} rr_method;

/* For a call, return, c_call, c_return, b_call or b_return event. */
rr_method rr_method_of(rb_trace_arg_t *event);

typedef struct {
    VALUE key, qualifier;
    rr_method method;
} rr_method_slot;

enum { RR_METHOD_SLOT_BITS = 15 };
extern rr_method_slot rr_method_slots[];

/* Where a method is cached, unless another took the place. */
RR_INLINE rr_method_slot *rr_method_slot_for(VALUE key, VALUE qualifier) {
    return &rr_method_slots[((key ^ qualifier) * 0x9e3779b97f4a7c15U) >> (64 - RR_METHOD_SLOT_BITS)];
}

#endif
