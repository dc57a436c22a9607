#include "vm/c_methods.h"

#include "vm/frames.h"

enum { METHOD_FIELDS = 5 };

/* An UnboundMethod holds a few objects, of which the last is its entry. */
static VALUE entry_of(VALUE method) {
    const VALUE *fields = rb_check_typeddata(method, RTYPEDDATA_TYPE(method));
    VALUE entry = 0;
    for (int at = 0; at < METHOD_FIELDS && !entry; at++) entry = rr_vm_entry_in(fields[at]);
    while (entry && rr_vm_definition_in(entry)->type == RR_VM_ALIAS)
        entry = rr_vm_definition_in(entry)->body.aliased;
    return entry;
}

static VALUE own_names(VALUE module) {
    return rb_ary_plus(rb_class_instance_methods(1, (VALUE[]){Qfalse}, module),
                       rb_class_private_instance_methods(1, (VALUE[]){Qfalse}, module));
}

static rr_vm_definition *find(VALUE module, const char *name, bool (*fits)(const rr_vm_definition *)) {
    if (!RR_VM_LAYOUT_KNOWN) return NULL;
    VALUE names = own_names(module);
    for (long at = 0; at < RARRAY_LEN(names); at++) {
        VALUE method = rb_funcall(module, rb_intern("instance_method"), 1, RARRAY_AREF(names, at));
        for (; RTEST(rb_obj_is_method(method)); method = rb_funcall(method, rb_intern("super_method"), 0)) {
            VALUE entry = entry_of(method);
            if (entry && fits(rr_vm_definition_in(entry)) && rr_vm_entry_name(entry) == rb_intern(name))
                return rr_vm_definition_in(entry);
        }
    }
    return NULL;
}

static bool is_in_c(const rr_vm_definition *method) {
    return method->type == RR_VM_IN_C;
}

rr_vm_function *rr_vm_c_method(VALUE module, const char *name, int arity) {
    rr_vm_definition *method = find(module, name, is_in_c);
    return method && method->body.c.arity == arity ? &method->body.c.function : NULL;
}

static bool ends_in_builtin(const rr_vm_definition *method) {
    if (method->type != RR_VM_IN_RUBY) return false;
    VALUE path = rb_profile_frame_path((VALUE)method->body.code);
    if (!RB_TYPE_P(path, T_STRING) || strncmp(RSTRING_PTR(path), "<internal:", 10) != 0) return false;
    VALUE body = rb_ary_entry(rb_funcall(rb_iseqw_new(method->body.code), rb_intern("to_a"), 0), -1);
    long at = RARRAY_LEN(body) - 2;
    while (at > 0 && !RB_TYPE_P(rb_ary_entry(body, at), T_ARRAY)) at--;
    return rr_vm_is_instruction(rb_ary_entry(body, at), "opt_invokebuiltin_delegate_leave") &&
           rr_vm_is_instruction(rb_ary_entry(body, -1), "leave");
}

/* The instruction's operands are the record and an index, and `leave` follows. */
rr_vm_function *rr_vm_builtin_method(VALUE module, const char *name, rr_builtin_function *copy) {
    const rr_vm_definition *method = find(module, name, ends_in_builtin);
    if (!method) return NULL;
    VALUE *operand = (VALUE *)method->body.code->body->instructions + method->body.code->body->size - 3;
    memcpy(copy, (const void *)*operand, offsetof(rr_builtin_function, mjit_compiler));
    if (copy->argument_count != 0) return NULL;
    __atomic_store_n(operand, (VALUE)copy, __ATOMIC_RELEASE);
    return (rr_vm_function *)&copy->function;
}
