/* Calls C from compiled Ruby in the way of the VM's own library, with the instruction `invokebuiltin`. Unlike
 * a method call it pushes no frame, fires no event and does not look for interrupts, and the JITs make it a
 * plain call. Ruby compiles it only while it boots, so it is written into code that is loaded and has not yet
 * run. */
#ifndef RR_VM_BUILTINS_H
#define RR_VM_BUILTINS_H

#include <stdbool.h>

#include "vm/stack.h"

/* rb_builtin_function. The function takes the fiber's rr_vm_stack, self, and then its arguments. */
typedef struct {
    void (*function)(void);
    int argument_count, index;
    const char *name;
    const void *mjit_compiler;
} rr_builtin_function;

/* The code has `marker` as a literal, which is the last argument, and straight after it an operator's
 * instruction of two words, which takes as many values. The call takes that one's place. */
typedef struct {
    VALUE marker; /* a Symbol that never moves */
    rr_builtin_function function;
} rr_builtin;

/* For an element of what InstructionSequence#to_a lists. */
bool rr_vm_is_instruction(VALUE instruction, const char *name);

/* Whether this Ruby can have them. Call it first. */
bool rr_builtins_init(void);

/* Links them into an InstructionSequence and all that it holds. `builtins` must last for good. */
void rr_builtins_link(VALUE sequence, const rr_builtin *builtins, size_t count);

#endif
