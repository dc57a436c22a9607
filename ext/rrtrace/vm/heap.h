/* What the VM tells of its heap. */
#ifndef RR_VM_HEAP_H
#define RR_VM_HEAP_H

#include <stdbool.h>

#include "vm/vm.h"

/* libruby exports it for the objspace library. For a wrapped C struct it runs the extension's own code. */
RR_VM_UNDECLARED size_t rb_obj_memsize_of(VALUE object);

/* Likewise. True of what ObjectSpace.each_object passes over, such as an object without a class. */
RR_VM_UNDECLARED int rb_objspace_internal_object_p(VALUE object);

/* The key for rb_gc_stat, which with a key allocates nothing. It is nil if this GC has no such figure. */
VALUE rr_vm_gc_stat_key(const char *name);

/* NULL if allocations can be recorded, and otherwise why not, as the end of a sentence. */
const char *rr_vm_allocations_refusal(void);

/* Whether any hook on the GC, and the one on allocations, may stay while a second Ractor runs. */
bool rr_vm_gc_hooks_bear_ractors(void);
bool rr_vm_allocations_bear_ractors(void);

/* For the GC_END_MARK hook, where nothing has been freed yet: whether the GC has found the object to be in
 * use. A minor GC takes all old objects to be. The questions end with rr_vm_marks_read, which is false if
 * this GC does not answer them. */
bool rr_vm_is_marked(VALUE object);
bool rr_vm_marks_read(void);

/* Outside the GC, before the first question. */
void rr_vm_marks_prepare(void);

#endif
