#include "vm/labels.h"

#include <ruby/encoding.h>

#include "base/text.h"
#include "vm/vm.h"

static VALUE main_object, environment;

/* Ruby's own converters are loaded with `require`, which a hook must not cause. */
void rr_label_string(rr_buffer *out, VALUE string) {
    if (!RB_TYPE_P(string, T_STRING)) return;
    rr_bytes bytes = {(const uint8_t *)RSTRING_PTR(string), (size_t)RSTRING_LEN(string)};
    int encoding = rb_enc_get_index(string);
    bool ascii = rb_enc_str_asciionly_p(string);
    if (ascii && !memchr(bytes.data, 0, bytes.size))
        rr_buffer_append(out, bytes.data, bytes.size);
    else if (ascii || encoding == rb_utf8_encindex() || encoding == rb_usascii_encindex() ||
             encoding == rb_ascii8bit_encindex())
        rr_text_utf8(out, bytes);
    else
        rr_text_transcode(out, bytes, rb_enc_name(rb_enc_from_index(encoding)));
    RB_GC_GUARD(string);
}

void rr_label_id(rr_buffer *out, ID id) {
    rr_label_string(out, rb_id2str(id));
}

static bool is_singleton(VALUE value) {
    return RB_TYPE_P(value, T_CLASS) && RB_FL_TEST(value, RUBY_FL_SINGLETON);
}

/* A module inside an anonymous one has a path that starts with that one's address: "#<Module:0x...>::A".
 * That, like a name from set_temporary_name, is no constant's path. */
static bool is_permanent(VALUE path) {
    if (!RB_TYPE_P(path, T_STRING) || RSTRING_LEN(path) == 0) return false;
    static const bool foreign[256] = {
        ['#'] = 1, ['<'] = 1, ['('] = 1, ['['] = 1, [' '] = 1, ['-'] = 1, ['/'] = 1};
    const uint8_t *text = (const uint8_t *)RSTRING_PTR(path);
    for (long at = RSTRING_LEN(path); at--;)
        if (foreign[text[at]]) return false;
    return !rb_islower(text[0]);
}

static VALUE refined_by(VALUE module) {
    return RB_TYPE_P(module, T_MODULE) ? rb_attr_get(module, rb_intern("__refined_class__")) : Qnil;
}

bool rr_label_is_final(VALUE module) {
    while (is_singleton(module)) {
        module = rr_vm_attached_object(module);
        if (!rr_is_module(module)) module = rb_obj_class(module);
    }
    return !rr_is_module(module) || is_permanent(rb_class_path_cached(module)) || !NIL_P(refined_by(module));
}

static void label_anonymous(rr_buffer *out, VALUE module) {
    rr_buffer_string(out, "(anonymous ");
    VALUE base = module;
    while (RB_TYPE_P(base, T_CLASS) && !is_permanent(rb_class_path_cached(base)))
        base = rb_class_real(rb_class_get_superclass(base));
    if (RB_TYPE_P(base, T_CLASS) && base != rb_cObject)
        rr_label_string(out, rb_class_path_cached(base));
    else
        rr_buffer_string(out, RB_TYPE_P(module, T_CLASS) ? "class" : "module");
    rr_buffer_byte(out, ')');
}

static void label_plain_module(rr_buffer *out, VALUE module) {
    VALUE path = rr_is_module(module) ? rb_class_path_cached(module) : Qnil;
    if (!RB_TYPE_P(path, T_STRING)) {
        label_anonymous(out, module);
        return;
    }
    const char *text = RSTRING_PTR(path);
    const char *address_end = text[0] != '#' ? NULL : memchr(text, '>', (size_t)RSTRING_LEN(path));
    if (address_end) rr_buffer_string(out, "(anonymous)");
    size_t start = out->size;
    rr_label_string(out, path);
    const uint8_t *end = address_end ? memchr(out->data + start, '>', out->size - start) : NULL;
    if (!end) return;
    size_t rest = (size_t)(out->data + out->size - (end + 1));
    memmove(out->data + start, end + 1, rest);
    out->size = start + rest;
}

static void label_object(rr_buffer *out, VALUE object) {
    if (object == main_object || object == environment) {
        rr_buffer_string(out, object == main_object ? "main" : "ENV");
    } else if (rr_is_module(object)) {
        rr_label_module(out, object);
    } else {
        rr_buffer_string(out, "#<");
        label_plain_module(out, rb_obj_class(object));
        rr_buffer_byte(out, '>');
    }
}

/* Singleton classes and refinements read as Ruby itself shows them. */
bool rr_label_module(rr_buffer *out, VALUE module) {
    VALUE refined = refined_by(module);
    if (is_singleton(module)) {
        rr_buffer_string(out, "#<Class:");
        label_object(out, rr_vm_attached_object(module));
        rr_buffer_byte(out, '>');
    } else if (!NIL_P(refined)) {
        rr_buffer_string(out, "#<refinement:");
        rr_label_module(out, refined);
        rr_buffer_byte(out, '@');
        label_plain_module(out, rb_attr_get(module, rb_intern("__defined_at__")));
        rr_buffer_byte(out, '>');
    } else {
        label_plain_module(out, module);
    }
    return rr_label_is_final(module);
}

bool rr_label_method(rr_buffer *out, VALUE owner, ID name) {
    if (is_singleton(owner))
        label_object(out, rr_vm_attached_object(owner));
    else
        rr_label_module(out, owner);
    rr_buffer_byte(out, is_singleton(owner) ? '.' : '#');
    rr_label_id(out, name);
    return rr_label_is_final(owner);
}

/* "#<Class:0x1234>" would be a new name for each throwaway class. */
static void label_owner(rr_buffer *out, VALUE class_path) {
    size_t start = out->size;
    rr_label_string(out, class_path);
    char *text = (char *)rr_buffer_terminated(out) + start;
    for (char *address; (address = strstr(text, ":0x"));) {
        const char *after = address + 3 + strspn(address + 3, "0123456789abcdef");
        memmove(address, after, strlen(after) + 1);
    }
    out->size = start + strlen(text);
}

void rr_label_listed_frame(rr_buffer *out, VALUE method, VALUE code) {
    VALUE class_path = rb_profile_frame_classpath(method);
    if (NIL_P(class_path)) {
        rr_label_string(out, rb_profile_frame_label(code));
        return;
    }
    label_owner(out, class_path);
    rr_buffer_byte(out, RTEST(rb_profile_frame_singleton_method_p(method)) ? '.' : '#');
    rr_label_string(out, rb_profile_frame_method_name(method));
}

void rr_labels_init(void) {
    refined_by(rb_mKernel); /* its first call allocates */
    rb_gc_register_address(&main_object);
    rb_gc_register_address(&environment);
    main_object =
        rb_funcall(rb_const_get(rb_cObject, rb_intern("TOPLEVEL_BINDING")), rb_intern("receiver"), 0);
    environment = rb_const_get(rb_cObject, rb_intern("ENV"));
}
