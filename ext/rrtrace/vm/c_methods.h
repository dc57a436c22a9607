/* The C functions behind Ruby's own methods. Calling one directly runs none of the program's code and takes
 * no interrupt. Putting another in its place defines no method and adds no frame, so the program cannot tell.
 *
 * Code that a JIT has compiled keeps the function that it saw. So a replacement stays for the life of the
 * process, and hands on to the original when it has nothing to do.
 *
 * These call Ruby, and find nothing on a Ruby whose layout is unknown. */
#ifndef RR_VM_C_METHODS_H
#define RR_VM_C_METHODS_H

#include "vm/builtins.h"

typedef union {
    VALUE (*of_none)(VALUE self);
    VALUE (*of_one)(VALUE self, VALUE argument);
    VALUE (*of_any)(int count, VALUE *arguments, VALUE self);
    VALUE (*of_builtin)(void *context, VALUE self);
} rr_vm_function;

/* rb_method_definition_t */
typedef struct {
    unsigned type : 4;
    union {
        struct {
            rr_vm_function function, invoker;
            int arity;
        } c;
        const rr_vm_code *code;
        VALUE aliased;
    } body;
} rr_vm_definition;

enum { RR_VM_IN_RUBY = 0, RR_VM_IN_C = 1, RR_VM_ALIAS = 6, RR_VM_DEFINITION_FIELD = 2 };

static inline rr_vm_definition *rr_vm_definition_in(VALUE entry) {
    return ((rr_vm_definition *const *)entry)[RR_VM_DEFINITION_FIELD];
}

/* Where the function of a method of `module` is kept, or NULL. It is also found behind a prepended module,
 * and if only an alias is left of the method. */
rr_vm_function *rr_vm_c_method(VALUE module, const char *name, int arity);

/* Copies the function of a method without arguments. False if there is none. */
static inline bool rr_vm_keep_function(VALUE module, const char *name, rr_vm_function *kept) {
    const rr_vm_function *function = rr_vm_c_method(module, name, 0);
    if (function) *kept = *function;
    return function;
}

/* For a method without arguments that is written in Ruby and ends in a call of a C function, as Mutex's are
 * in Ruby 4.0. The VM's record of that function is read-only, so the method is pointed at `copy`, which must
 * last. Gives where the function is kept in that, or NULL. */
rr_vm_function *rr_vm_builtin_method(VALUE module, const char *name, rr_builtin_function *copy);

/* `place` is what one of those two gave. False if that was NULL. */
static inline bool rr_vm_replace(rr_vm_function *place, rr_vm_function replacement,
                                 rr_vm_function *original) {
    if (!place) return false;
    *original = *place;
    __atomic_store_n(&place->of_none, replacement.of_none,
                     __ATOMIC_RELEASE); /* other Ractors may be calling */
    return true;
}

#endif
