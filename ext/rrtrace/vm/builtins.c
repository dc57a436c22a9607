#include "vm/builtins.h"

#include "base/map.h"
#include "platform/readable.h"

/* Exported for the objspace extension. */
RR_VM_UNDECLARED void rb_objspace_reachable_objects_from(VALUE object, void (*visit)(VALUE, void *),
                                                         void *data);

/* An instruction is the address of its code in the interpreter, which libruby does not export. */
static VALUE invokebuiltin;

bool rr_vm_is_instruction(VALUE instruction, const char *name) {
    return RB_TYPE_P(instruction, T_ARRAY) && rb_ary_entry(instruction, 0) == ID2SYM(rb_intern(name));
}

static VALUE field_of(VALUE operand, const char *key) {
    return RB_TYPE_P(operand, T_HASH) ? rb_hash_lookup(operand, ID2SYM(rb_intern(key))) : Qnil;
}

/* `operand` is what InstructionSequence#to_a makes of the function. */
static bool function_holds(const rr_builtin_function *function, VALUE operand) {
    VALUE name = field_of(operand, "name");
    return rr_is_readable(function, sizeof *function) &&
           rb_eql(field_of(operand, "func_ptr"), SIZET2NUM((size_t)function->function)) &&
           field_of(operand, "argc") == INT2FIX(function->argument_count) &&
           field_of(operand, "index") == INT2FIX(function->index) && RB_TYPE_P(name, T_STRING) &&
           rr_is_readable(function->name, (size_t)RSTRING_LEN(name)) &&
           memcmp(function->name, RSTRING_PTR(name), (size_t)RSTRING_LEN(name)) == 0;
}

/* GC#garbage_collect ends with the instruction, its operand and `leave`. As it is not the first of its line,
 * no TracePoint changes it. */
bool rr_builtins_init(void) {
    if (!RR_VM_LAYOUT_KNOWN || !rb_objspace_reachable_objects_from) return false;
    VALUE method = rb_funcall(rb_mGC, rb_intern("instance_method"), 1, ID2SYM(rb_intern("garbage_collect")));
    VALUE sequence = rb_funcall(rb_path2class("RubyVM::InstructionSequence"), rb_intern("of"), 1, method);
    if (NIL_P(sequence)) return false;
    VALUE body = rb_ary_entry(rb_funcall(sequence, rb_intern("to_a"), 0), -1);
    long at = RARRAY_LEN(body) - 2;
    while (at > 0 && !RB_TYPE_P(rb_ary_entry(body, at), T_ARRAY)) at--;
    if (!rr_vm_is_instruction(rb_ary_entry(body, at), "invokebuiltin") ||
        !rr_vm_is_instruction(rb_ary_entry(body, -1), "leave"))
        return false;
    const rr_vm_code *code = rb_iseqw_to_iseq(sequence);
    const VALUE *words = code->body->instructions + code->body->size - 3;
    if (!function_holds((const void *)words[1], rb_ary_entry(rb_ary_entry(body, at), 1))) return false;
    invokebuiltin = words[0];
    return true;
}

static void link_one(const rr_vm_code *code, const rr_builtin *builtins, size_t count) {
    VALUE *words = (VALUE *)code->body->instructions;
    for (size_t at = 0; at + 2 < code->body->size; at++)
        for (const rr_builtin *builtin = builtins; builtin < builtins + count; builtin++) {
            if (words[at] != builtin->marker) continue;
            words[at + 1] = invokebuiltin;
            words[at + 2] = (VALUE)&builtin->function;
        }
}

typedef struct {
    const rr_builtin *builtins;
    size_t count;
    rr_map seen; /* code refers to its parent as well as its children */
} linker;

static void link_all(VALUE object, void *data) {
    linker *work = data;
    const rr_vm_code *code = (const rr_vm_code *)object;
    if (!rr_vm_is_internal(object, RR_VM_CODE) || rr_map_get(&work->seen, (uintptr_t)code->body)) return;
    rr_map_set(&work->seen, (uintptr_t)code->body, 1);
    link_one(code, work->builtins, work->count);
    rb_objspace_reachable_objects_from(object, link_all, work);
}

/* InstructionSequence#each_child would leave behind a second copy of all the instructions, unlinked. */
void rr_builtins_link(VALUE sequence, const rr_builtin *builtins, size_t count) {
    if (!invokebuiltin) return;
    linker work = {.builtins = builtins, .count = count};
    link_all((VALUE)rb_iseqw_to_iseq(sequence), &work);
    rr_map_free(&work.seen);
    RB_GC_GUARD(sequence);
}
