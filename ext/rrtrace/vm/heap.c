#include "vm/heap.h"

#include <stdlib.h>

VALUE rr_vm_gc_stat_key(const char *name) {
    VALUE all = rb_hash_new(), key = ID2SYM(rb_intern(name));
    rb_gc_stat(all);
    return NIL_P(rb_hash_lookup(all, key)) ? Qnil : key;
}

/* That of the running Ruby, which may be later than the one whose headers were compiled. */
static long teeny_version(void) {
    return strtol(strrchr(ruby_version, '.') + 1, NULL, 10);
}

/* Before 3.1.4 and 3.2.3, the VM reads a new Ractor's frame before there is one (Ruby's bug 18464). */
bool rr_vm_gc_hooks_bear_ractors(void) {
    switch (RUBY_API_VERSION_CODE) {
    case 30100: return teeny_version() >= 4;
    case 30200: return teeny_version() >= 3;
    default: return true;
    }
}

/* Ruby 3.4 takes a lock for the hook, at which another Ractor's GC can mark the half-made object. */
bool rr_vm_allocations_bear_ractors(void) {
    return rr_vm_gc_hooks_bear_ractors() && RUBY_API_VERSION_CODE != 30400;
}

static ID marked;
static VALUE always_alive;

/* libruby exports both for ObjectSpace.dump. */
#if RUBY_API_VERSION_CODE >= 40000
typedef struct {
    ID name;
    VALUE value;
} gc_fact;

RR_VM_UNDECLARED const gc_fact *rb_gc_object_metadata(VALUE object);
#define TELLS_MARKS (rb_gc_object_metadata != NULL)

bool rr_vm_is_marked(VALUE object) {
    const gc_fact *fact = rb_gc_object_metadata(object);
    while (fact->name && fact->name != marked) fact++;
    return fact->name;
}
#else
RR_VM_UNDECLARED size_t rb_obj_gc_flags(VALUE object, ID *flags, size_t most);
#define TELLS_MARKS (rb_obj_gc_flags != NULL)

bool rr_vm_is_marked(VALUE object) {
    ID flags[8];
    size_t count = rb_obj_gc_flags(object, flags, RR_COUNT(flags));
    while (count && flags[count - 1] != marked) count--;
    return count;
}
#endif

/* Ruby 4.0 also looks up an object's id, and remembers the last String or Array that it did that for. This
 * puts a living one in the place of one that is about to be freed. */
bool rr_vm_marks_read(void) {
    return rr_vm_is_marked(always_alive);
}

void rr_vm_marks_prepare(void) {
    if (always_alive) return;
    marked = rb_intern("marked");
    always_alive = rb_str_new(NULL, 0);
    rb_gc_register_mark_object(always_alive);
    if (RUBY_API_VERSION_CODE >= 40000) rb_obj_id(always_alive);
    rr_vm_marks_read(); /* its first call allocates */
}

/* The public API allocates as it names a frame, and a GC inside the hook would meet the half-made object. */
const char *rr_vm_allocations_refusal(void) {
    if (!RR_VM_LAYOUT_KNOWN) return "rrtrace does not know this Ruby's frames";
    if (NIL_P(rr_vm_gc_stat_key("major_gc_count"))) return "this Ruby runs another GC than its default one";
    return TELLS_MARKS && rb_obj_memsize_of && rb_objspace_internal_object_p
               ? NULL
               : "this Ruby does not export what its objspace library uses";
}
