#include "methods/methods.h"

#include "capture/names.h"
#include "methods/filter.h"
#include "vm/call_event.h"
#include "vm/labels.h"

typedef struct {
    rr_kind kind;
    VALUE key, qualifier, other; /* for the cache */
    VALUE code;                  /* gives the path and the line; 0 for a C method */
} identity;

static ID id_of(VALUE symbol) {
    return NIL_P(symbol) ? 0 : rb_sym2id(symbol);
}

static rr_kind kind_of(rb_trace_arg_t *event) {
    rb_event_flag_t flag = rb_tracearg_event_flag(event);
    if (flag & (RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN)) return RR_KIND_C_CALL;
    return flag & (RUBY_EVENT_B_CALL | RUBY_EVENT_B_RETURN) ? RR_KIND_BLOCK : RR_KIND_CALL;
}

/* A redefined method keeps its class and name, so a Ruby method is known by its entry or its code. */
static identity identify(rb_trace_arg_t *event) {
    rr_kind kind = kind_of(event);
    VALUE code = 0;
    if (!RR_VM_LAYOUT_KNOWN) {
        if (kind != RR_KIND_C_CALL) rb_profile_frames(0, 1, &code, NULL);
    } else if (kind == RR_KIND_C_CALL) {
        return (identity){kind, rr_vm_event_key(event, true), rr_vm_event_qualifier(event, true), Qnil, 0};
    } else {
        code = rr_vm_event_code(event);
        if (kind == RR_KIND_CALL) return (identity){kind, rr_vm_event_entry(event), 0, Qnil, code};
    }
    VALUE owner = rb_tracearg_defined_class(event);
    VALUE qualifier =
        rr_c_method_qualifier(id_of(rb_tracearg_method_id(event)), id_of(rb_tracearg_callee_id(event)));
    return (identity){kind, code ? code : owner, (code ? owner : 0) + qualifier * 4 + kind, owner, code};
}

static bool defines(VALUE module, VALUE name) {
    VALUE(*const lists[])
    (int, const VALUE *, VALUE) = {rb_class_instance_methods, rb_class_private_instance_methods};
    for (size_t list = 0; list < RR_COUNT(lists); list++) {
        VALUE names = lists[list](1, &(VALUE){Qfalse}, module);
        for (long at = 0; at < RARRAY_LEN(names); at++)
            if (RARRAY_AREF(names, at) == name) return true;
    }
    return false;
}

static VALUE method_getter, location_getter; /* Ruby's own, as they were when the extension loaded */

static bool is_written_in_c(VALUE module, VALUE name) {
    VALUE method = rb_funcall(method_getter, rb_intern("bind_call"), 2, module, name);
    return NIL_P(rb_funcall(location_getter, rb_intern("bind_call"), 1, method));
}

/* A class that aliases an inherited C method often goes on to override it. Asking about that takes pending
 * interrupts, which belong to the program's own code. */
static bool is_override(rb_trace_arg_t *event, VALUE module) {
    VALUE owner = rb_tracearg_defined_class(event);
    VALUE alias = rb_tracearg_callee_id(event);
    return kind_of(event) == RR_KIND_C_CALL && !rb_thread_interrupted(rb_thread_current()) &&
           defines(owner, alias) && is_written_in_c(owner, alias) &&
           !is_written_in_c(module, rb_tracearg_method_id(event));
}

/* For an alias of an inherited method, the VM gives the aliasing class with the original name: a method that
 * does not exist. */
static VALUE true_owner(rb_trace_arg_t *event, const identity *identity) {
    VALUE owner = rb_tracearg_defined_class(event);
    VALUE name = rb_tracearg_method_id(event);
    if (NIL_P(owner) || name == rb_tracearg_callee_id(event)) return owner;
    VALUE definer =
        RR_VM_LAYOUT_KNOWN && identity->kind == RR_KIND_CALL ? rr_vm_entry_module(identity->key) : Qnil;
    if (RTEST(definer) && defines(definer, name)) return definer;
    if (defines(owner, name) && !is_override(event, owner)) return owner;
    VALUE ancestors = rb_mod_ancestors(owner);
    for (long at = 0; at < RARRAY_LEN(ancestors); at++)
        if (defines(RARRAY_AREF(ancestors, at), name) && !is_override(event, RARRAY_AREF(ancestors, at)))
            return RARRAY_AREF(ancestors, at);
    return owner;
}

static rr_method describe(rb_trace_arg_t *event, const identity *identity) {
    VALUE owner = true_owner(event, identity); /* first, since it can let another thread run */
    static rr_buffer label, path;
    label.size = path.size = 0;
    rr_method method = {0};
    ID name = id_of(rb_tracearg_method_id(event));
    if (name && !NIL_P(owner)) {
        if (!rr_label_method(&label, owner, name)) method.flags |= RR_METHOD_UNNAMED;
    } else if (identity->code) {
        rr_label_string(&label, rb_profile_frame_base_label(identity->code)); /* a block outside any method */
    }

    long line = 0;
    if (identity->code) {
        rr_label_string(&path, rb_profile_frame_path(identity->code));
        VALUE first_line = rb_profile_frame_first_lineno(identity->code);
        line = FIXNUM_P(first_line) ? FIX2LONG(first_line) : 0;
    } else if (strcmp(rr_buffer_terminated(&label), "Thread#name=") == 0) {
        method.flags |= RR_METHOD_NAMES_THREAD;
    }
    if (!rr_filter_keeps(rr_buffer_terminated(&path)) ||
        (!identity->code && rr_filter_is_own_method(rr_buffer_terminated(&label))))
        method.flags |= RR_METHOD_SKIPPED;
    else if (!identity->code && name && rb_is_attrset_id(name) && name != rb_intern("[]="))
        method.flags |= RR_METHOD_WRITER;
    method.name = rr_name_intern(identity->kind, rr_buffer_bytes(&label), rr_buffer_bytes(&path),
                                 (uint32_t)RR_MAX(line, 0));
    return method;
}

rr_method rr_method_of(rb_trace_arg_t *event) {
    identity identity = identify(event);
    const rr_method *cached = identity.key ? rr_method_cache_find(identity.key, identity.qualifier) : NULL;
    if (cached && !(cached->flags & RR_METHOD_UNNAMED && rr_label_is_final(rb_tracearg_defined_class(event))))
        return *cached;
    rr_method method = describe(event, &identity);
    /* An alias's event names another module than its label does, and it is the event's that is asked above.
     */
    if (rr_label_is_final(rb_tracearg_defined_class(event))) method.flags &= ~(uint32_t)RR_METHOD_UNNAMED;
    if (identity.key) rr_method_cache_add(identity.key, identity.qualifier, identity.other, method);
    return method;
}

bool rr_method_is_refused(rb_trace_arg_t *event, rr_method method) {
    if (!(method.flags & RR_METHOD_WRITER) || rb_tracearg_event_flag(event) != RUBY_EVENT_C_CALL ||
        !RB_OBJ_FROZEN(rb_tracearg_self(event)))
        return false;
    VALUE owner = rb_tracearg_defined_class(event);
    VALUE name = rb_tracearg_callee_id(event);
    if (!rr_is_module(owner)) return false;
    if (RTEST(rb_class_inherited_p(owner, rb_cStruct))) return true;
    /* Of the methods that are reported as C calls, only attributes have a place in the source. */
    return !rb_thread_interrupted(rb_thread_current()) && defines(owner, name) &&
           !is_written_in_c(owner, name);
}

void rr_methods_init(void) {
    rr_vm_keep_method(&method_getter, rb_cModule, "instance_method");
    rr_vm_keep_method(&location_getter, rb_cUnboundMethod, "source_location");
}
