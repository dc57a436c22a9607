#include "vm/builtins.h"

#include "base/map.h"

/* Exported for the objspace extension. */
void rb_objspace_reachable_objects_from(VALUE object, void (*visit)(VALUE, void *), void *data);

/* An instruction is the address of its code in the interpreter, which libruby does not export. */
static VALUE invokebuiltin;

bool rr_vm_is_instruction(VALUE instruction, const char *name) {
    return RB_TYPE_P(instruction, T_ARRAY) && rb_ary_entry(instruction, 0) == ID2SYM(rb_intern(name));
}

/* GC#garbage_collect ends with the instruction, its operand and `leave`. As it is not the first of its line,
 * no TracePoint changes it. */
bool rr_builtins_init(void) {
    if (!RR_VM_LAYOUT_KNOWN) return false;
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
    invokebuiltin = code->body->instructions[code->body->size - 3];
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

static bool is_code(VALUE object) {
    enum { IMEMO_MASK = 0xf, IMEMO_ISEQ = 7 };
    return RB_TYPE_P(object, RUBY_T_IMEMO) &&
           (RBASIC(object)->flags >> RUBY_FL_USHIFT & IMEMO_MASK) == IMEMO_ISEQ;
}

typedef struct {
    const rr_builtin *builtins;
    size_t count;
    rr_map seen; /* code refers to its parent as well as its children */
} linker;

static void link_all(VALUE object, void *data) {
    linker *work = data;
    const rr_vm_code *code = (const rr_vm_code *)object;
    if (!is_code(object) || rr_map_get(&work->seen, (uintptr_t)code->body)) return;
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
