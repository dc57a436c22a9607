/* Compiles only if ext/rrtrace/vm describes the VM as the VM's own headers do. */
#include "vm/c_methods.h"
#include "vm/frames.h"

#define rb_get_coverages declared_by_both
#include "vm_core.h"

#define SAME(ours, theirs) _Static_assert((size_t)(ours) == (size_t)(theirs), #ours)
#define SAME_FIELD(ours, our_field, theirs, their_field)                                                     \
    _Static_assert(offsetof(ours, our_field) == offsetof(theirs, their_field) &&                             \
                       sizeof(((ours *)0)->our_field) == sizeof(((theirs *)0)->their_field),                 \
                   #ours "." #our_field)
#define BIT_OF(magic) (1 << ((magic) >> 16 & 0xf))

SAME(RR_VM_FRAME_SIZE, sizeof(rb_control_frame_t));
SAME(sizeof(rr_stack_frame), sizeof(rb_control_frame_t));
SAME_FIELD(rr_vm_frame, iseq, rb_control_frame_t, iseq);
SAME_FIELD(rr_vm_frame, ep, rb_control_frame_t, ep);
SAME_FIELD(rr_stack_frame, pc, rb_control_frame_t, pc);
SAME_FIELD(rr_stack_frame, code, rb_control_frame_t, iseq);
SAME_FIELD(rr_stack_frame, self, rb_control_frame_t, self);
SAME_FIELD(rr_stack_frame, environment, rb_control_frame_t, ep);

SAME_FIELD(rr_vm_event, event, struct rb_trace_arg_struct, event);
SAME_FIELD(rr_vm_event, ec, struct rb_trace_arg_struct, ec);
SAME_FIELD(rr_vm_event, cfp, struct rb_trace_arg_struct, cfp);
SAME_FIELD(rr_vm_event, self, struct rb_trace_arg_struct, self);
SAME_FIELD(rr_vm_event, id, struct rb_trace_arg_struct, id);
SAME_FIELD(rr_vm_event, called_id, struct rb_trace_arg_struct, called_id);
SAME_FIELD(rr_vm_event, klass, struct rb_trace_arg_struct, klass);

SAME_FIELD(rr_vm_stack, words, rb_execution_context_t, vm_stack);
SAME_FIELD(rr_vm_stack, size, rb_execution_context_t, vm_stack_size);
SAME_FIELD(rr_vm_stack, top, rb_execution_context_t, cfp);

typedef __typeof__(*((rr_vm_code *)0)->body) body;
SAME_FIELD(rr_vm_code, body, rb_iseq_t, body);
SAME_FIELD(body, size, struct rb_iseq_constant_body, iseq_size);
SAME_FIELD(body, instructions, struct rb_iseq_constant_body, iseq_encoded);

SAME(RR_VM_MATCH_HOLDER, imemo_svar);
SAME(RR_VM_METHOD_ENTRY, imemo_ment);
SAME(RR_VM_CODE, imemo_iseq);
SAME(0xf, IMEMO_MASK);
SAME(sizeof(VALUE), offsetof(struct vm_svar, cref_or_me));
SAME(sizeof(VALUE), offsetof(rb_callable_method_entry_t, defined_class));
SAME(RR_VM_CALLED_ID_FIELD * sizeof(VALUE), offsetof(rb_callable_method_entry_t, called_id));

SAME(RR_VM_DEFINITION_FIELD * sizeof(VALUE), offsetof(rb_callable_method_entry_t, def));
SAME(RR_VM_IN_RUBY, VM_METHOD_TYPE_ISEQ);
SAME(RR_VM_IN_C, VM_METHOD_TYPE_CFUNC);
SAME(RR_VM_ALIAS, VM_METHOD_TYPE_ALIAS);
SAME_FIELD(rr_vm_definition, body.code, rb_method_definition_t, body.iseq.iseqptr);
SAME_FIELD(rr_vm_definition, body.aliased, rb_method_definition_t, body.alias.original_me);
SAME_FIELD(rr_vm_definition, body.c.function, rb_method_definition_t, body.cfunc.func);
SAME_FIELD(rr_vm_definition, body.c.arity, rb_method_definition_t, body.cfunc.argc);

SAME(-2, VM_ENV_DATA_INDEX_ME_CREF);
SAME(-1, VM_ENV_DATA_INDEX_SPECVAL);
SAME(0, VM_ENV_DATA_INDEX_FLAGS);
SAME(RR_VM_LOCAL_ENVIRONMENT, VM_ENV_FLAG_LOCAL);
SAME(RR_VM_METHOD_BLOCK_FLAG, VM_FRAME_FLAG_BMETHOD);
SAME(RR_VM_C_FLAG, VM_FRAME_FLAG_CFRAME);

SAME(RR_VM_METHOD_MAGIC, VM_FRAME_MAGIC_METHOD >> 16);
SAME(RR_VM_C_MAGIC, VM_FRAME_MAGIC_CFUNC >> 16);
SAME(RR_VM_EVAL_MAGIC, VM_FRAME_MAGIC_EVAL >> 16);
SAME(RR_VM_PLACEHOLDER_MAGIC, VM_FRAME_MAGIC_DUMMY >> 16);
SAME(RR_VM_HANDLER_FLAGS, VM_FRAME_MAGIC_RESCUE);
SAME(RR_VM_BLOCK_FRAME, BIT_OF(VM_FRAME_MAGIC_BLOCK));
SAME(RR_VM_C_FRAME, BIT_OF(VM_FRAME_MAGIC_CFUNC));
SAME(RR_VM_UNREPORTED_FRAMES, BIT_OF(VM_FRAME_MAGIC_CLASS) | BIT_OF(VM_FRAME_MAGIC_TOP) |
                                  BIT_OF(VM_FRAME_MAGIC_IFUNC) | BIT_OF(VM_FRAME_MAGIC_EVAL) |
                                  BIT_OF(VM_FRAME_MAGIC_RESCUE));
