/* Where lib/rrtrace/defines/replacements.rb keeps the methods that it has replaced. A method holds its
 * module, so only that module may hold the method, or it could never be collected. */
#include "bindings/bindings.h"

/* Native.replaced_in(module): a Hash of the module's own. With no "@" in its name, Ruby code cannot see it.
 */
static VALUE replaced_in(VALUE self, VALUE module) {
    (void)self;
    ID name = rb_intern("__rrtrace_replaced__");
    VALUE kept = rb_attr_get(module, name);
    /* A copy of a module gets its variables. */
    if (NIL_P(kept) || rb_ary_entry(kept, 0) != module)
        kept = rb_ivar_set(module, name, rb_assoc_new(module, rb_hash_new()));
    return rb_ary_entry(kept, 1);
}

void rr_define_replacements(VALUE native) {
    rb_define_singleton_method(native, "replaced_in", replaced_in, 1);
}
