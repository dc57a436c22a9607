/* Versions of attr_writer's methods, instance_variable_set and class_variable_set that record what they do.
 * Those run no instructions, and seeing them otherwise takes a hook on every C call, which slows the process
 * for good. lib/rrtrace/watches/writers.rb puts these in their place while a watch lasts. */
#include <ruby/encoding.h>

#include "capture/context.h"
#include "sources/source.h"
#include "sources/watches/segments.h"

static VALUE writers = Qnil;

/* Ruby's own versions, which raise the errors for bad names. */
static VALUE original_instance_setter = Qnil, original_class_setter = Qnil;

static bool find_watched(rr_variable *variable, VALUE receiver, ID name) {
    return rr_is_recording() && rr_in_main_ractor() && rr_variable_find(variable, receiver, name);
}

static void record(const rr_vm_stack *stack, rr_variable variable, VALUE owner, VALUE method) {
    rr_segments_after_write(variable);
    rr_site site;
    rr_site_capture_all(&site, stack, NULL);
    rr_assignment_record(&(rr_assignment){variable, rr_variable_read(variable), owner, method, true}, &site);
}

static VALUE assign(VALUE receiver, ID name, VALUE value) {
    rr_variable variable;
    bool watched = find_watched(&variable, receiver, name);
    if (watched) rr_segments_before_write(rr_vm_stack_current(), variable);
    if (rb_is_class_id(name))
        rb_cvar_set(receiver, name, value);
    else
        rb_ivar_set(receiver, name, value);
    ID method;
    VALUE owner;
    if (watched && rb_frame_method_id_and_class(&method, &owner))
        record(rr_vm_stack_current(), variable, owner, ID2SYM(method));
    return value;
}

/* @name for name= */
static ID variable_of(ID writer) {
    VALUE method = rb_id2str(writer);
    VALUE name = rb_enc_str_new("@", 1, rb_enc_get(method));
    return rb_intern_str(rb_str_cat(name, RSTRING_PTR(method), RSTRING_LEN(method) - 1));
}

static VALUE write_attribute(VALUE self, VALUE value) {
    return assign(self, variable_of(rb_frame_this_func()), value);
}

/* Converts `name` in place, so that its `to_str` runs once, and refuses other types in Ruby's own words. */
static ID id_of(VALUE *name) {
    ID id = rb_check_id(name);
    return id ? id : rb_to_id(*name);
}

static VALUE instance_variable_set(VALUE self, VALUE name, VALUE value) {
    ID id = id_of(&name);
    if (rb_is_instance_id(id)) return assign(self, id, value);
    return rb_funcall(original_instance_setter, rb_intern("bind_call"), 3, self, name, value);
}

static VALUE class_variable_set(VALUE self, VALUE name, VALUE value) {
    ID id = id_of(&name);
    if (rb_is_class_id(id)) return assign(self, id, value);
    return rb_funcall(original_class_setter, rb_intern("bind_call"), 3, self, name, value);
}

/* Native.recording_writer(name): an UnboundMethod that any module can take. */
static VALUE recording_writer(VALUE self, VALUE name) {
    (void)self;
    ID id = rb_sym2id(name);
    if (!RTEST(rb_funcall(writers, rb_intern("method_defined?"), 1, name))) {
        rb_ext_ractor_safe(true);
        rb_define_method_id(writers, id, write_attribute, 1);
        rb_ext_ractor_safe(false);
    }
    return rb_funcall(writers, rb_intern("instance_method"), 1, name);
}

static void on_c_call(VALUE tracepoint, void *writer) {
    rb_trace_arg_t *event = rb_tracearg_from_tracepoint(tracepoint);
    VALUE method = ID2SYM((ID)writer);
    if (rb_tracearg_method_id(event) != method) return;
    VALUE owner = rb_tracearg_defined_class(event);
    rr_variable variable;
    if (owner != rb_attr_get(tracepoint, rb_intern("owner")) ||
        !find_watched(&variable, rb_tracearg_self(event), variable_of((ID)writer)))
        return;
    if (rb_tracearg_event_flag(event) == RUBY_EVENT_C_CALL)
        rr_segments_before_write(rr_vm_stack_of(event), variable);
    else if (!RB_OBJ_FROZEN(variable.holder))
        record(rr_vm_stack_of(event), variable, owner, method);
}

/* Native.writer_tracepoint(module, name): for a writer that cannot be replaced unnoticed. */
static VALUE new_tracepoint(VALUE self, VALUE owner, VALUE name) {
    (void)self;
    VALUE tracepoint =
        rb_tracepoint_new(Qnil, RUBY_EVENT_C_CALL | RUBY_EVENT_C_RETURN, on_c_call, (void *)rb_sym2id(name));
    rb_ivar_set(tracepoint, rb_intern("owner"), owner);
    return tracepoint;
}

static void define(VALUE native) {
    rr_vm_keep_method(&original_instance_setter, rb_mKernel, "instance_variable_set");
    rr_vm_keep_method(&original_class_setter, rb_cModule, "class_variable_set");
    rb_gc_register_address(&writers);
    writers = rb_define_module_under(native, "Writers");
    rb_ext_ractor_safe(true);
    rb_define_method(writers, "instance_variable_set", instance_variable_set, 2);
    rb_define_method(writers, "class_variable_set", class_variable_set, 2);
    rb_ext_ractor_safe(false);
    rb_define_singleton_method(native, "recording_writer", recording_writer, 1);
    rb_define_singleton_method(native, "writer_tracepoint", new_tracepoint, 2);
}

const rr_source rr_source_writers = {.define = define};
