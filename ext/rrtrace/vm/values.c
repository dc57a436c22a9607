#include "vm/values.h"

#include <ruby/encoding.h>

#include "base/text.h"
#include "vm/labels.h"
#include "vm/vm.h"

enum { NESTING_MOST = 3, BIG_INTEGER_BYTES = 64 };

typedef struct {
    rr_buffer text;
    size_t most;
    int depth;
    const char *separator;
} description;

static void describe(description *out, VALUE value);

static bool is_full(const description *out) {
    return out->text.size > out->most;
}

/* A huge string costs no more than a short one. No encoding takes over four bytes for a byte of UTF-8. */
static void add_string(description *out, VALUE string) {
    long enough = 4 * ((long)out->most + 4);
    VALUE start = RSTRING_LEN(string) > enough
                      ? rb_enc_str_new(RSTRING_PTR(string), enough, rb_enc_get(string))
                      : string;
    rr_label_string(&out->text, start);
    RB_GC_GUARD(string);
    RB_GC_GUARD(start);
}

static void add_element(description *out, VALUE element, const char *then) {
    rr_buffer_string(&out->text, out->separator);
    describe(out, element);
    out->separator = then;
}

static int add_pair(VALUE key, VALUE value, VALUE context) {
    description *out = (description *)context;
    add_element(out, key, " => ");
    add_element(out, value, ", ");
    return is_full(out) ? ST_STOP : ST_CONTINUE;
}

static void add_collection(description *out, VALUE collection) {
    bool array = RB_TYPE_P(collection, T_ARRAY);
    rr_buffer_byte(&out->text, array ? '[' : '{');
    out->separator = "";
    if (++out->depth > NESTING_MOST)
        rr_buffer_string(&out->text, "...");
    else if (array)
        for (long at = 0; at < RARRAY_LEN(collection) && !is_full(out); at++)
            add_element(out, rb_ary_entry(collection, at), ", ");
    else
        rb_hash_foreach(collection, add_pair, (VALUE)out);
    out->depth--;
    rr_buffer_byte(&out->text, array ? ']' : '}');
}

static void describe(description *out, VALUE value) {
    rr_buffer *text = &out->text;
    if (NIL_P(value) || value == Qtrue || value == Qfalse) {
        rr_buffer_string(text, NIL_P(value) ? "nil" : value == Qtrue ? "true" : "false");
    } else if (FIXNUM_P(value)) {
        rr_buffer_decimal(text, FIX2LONG(value));
    } else if (RB_TYPE_P(value, T_BIGNUM) && rb_absint_size(value, NULL) <= BIG_INTEGER_BYTES) {
        add_string(out, rb_big2str(value, 10));
    } else if (RB_FLOAT_TYPE_P(value)) {
        rr_buffer_string(text, rr_text_float(RFLOAT_VALUE(value)).text);
    } else if (SYMBOL_P(value)) {
        rr_buffer_byte(text, ':');
        add_string(out, rb_sym2str(value));
    } else if (RB_TYPE_P(value, T_STRING)) {
        rr_buffer_byte(text, '"');
        add_string(out, value);
        rr_buffer_byte(text, '"');
    } else if (RB_TYPE_P(value, T_ARRAY) || RB_TYPE_P(value, T_HASH)) {
        add_collection(out, value);
    } else if (rr_is_module(value)) {
        rr_label_module(text, value);
    } else {
        rr_buffer_string(text, "#<");
        rr_label_module(text, rb_obj_class(value));
        rr_buffer_byte(text, '>');
    }
}

static void finish(description *out, rr_details *details, const char *label) {
    if (is_full(out)) {
        out->text.size = rr_utf8_prefix(rr_buffer_bytes(&out->text), out->most - strlen("…")).size;
        rr_buffer_string(&out->text, "…");
    }
    rr_details_text(details, label, rr_buffer_bytes(&out->text));
    rr_buffer_free(&out->text);
}

void rr_details_value(rr_details *details, const char *label, VALUE value) {
    description out = {.most = RR_VALUE_MOST};
    describe(&out, value);
    finish(&out, details, label);
}

/* What the VM keeps in place of a NameError's message. It makes the text when asked, with the receiver's
 * `inspect` or `name`. */
typedef struct {
    VALUE format, receiver, name;
} lazy_message;

static const lazy_message *as_lazy_message(VALUE message) {
    if (!RB_TYPE_P(message, T_DATA) || !RTYPEDDATA_P(message)) return NULL;
    const rb_data_type_t *type = RTYPEDDATA_TYPE(message);
    if (strcmp(type->wrap_struct_name, "name_err_mesg") != 0) return NULL;
    const lazy_message *lazy = rb_check_typeddata(message, type);
    return lazy && RB_TYPE_P(lazy->format, T_STRING) ? lazy : NULL;
}

static void add_receiver(description *out, VALUE receiver) {
    if (NIL_P(receiver) || receiver == Qtrue || receiver == Qfalse || rr_is_module(receiver)) {
        describe(out, receiver);
        return;
    }
    rr_buffer_string(&out->text, "an instance of ");
    rr_label_module(&out->text, rb_obj_class(receiver));
}

/* The format's first argument is the name; the others together describe the receiver. */
static void add_lazy_message(description *out, lazy_message lazy) {
    rr_buffer format = {0};
    rr_label_string(&format, lazy.format);
    int position = 0;
    bool receiver_told = false;
    for (const char *at = rr_buffer_terminated(&format); *at; at++) {
        bool numbered = at[0] == '%' && at[1] && at[2] == '$' && at[3] == 's';
        if (!numbered && (at[0] != '%' || at[1] != 's')) {
            rr_buffer_byte(&out->text, (uint8_t)*at);
            continue;
        }
        position = numbered ? at[1] - '0' : position + 1;
        at += numbered ? 3 : 1;
        VALUE name = SYMBOL_P(lazy.name) ? rb_sym2str(lazy.name) : lazy.name;
        if (position == 1 && RB_TYPE_P(name, T_STRING)) add_string(out, name);
        if (position != 1 && !receiver_told) add_receiver(out, lazy.receiver);
        receiver_told |= position != 1;
    }
    rr_buffer_free(&format);
}

void rr_details_message(rr_details *details, const char *label, VALUE exception) {
    description out = {.most = RR_MESSAGE_MOST};
    VALUE message = rb_attr_get(exception, rb_intern("mesg"));
    const lazy_message *lazy = as_lazy_message(message);
    if (lazy)
        add_lazy_message(&out, *lazy);
    else if (RB_TYPE_P(message, T_STRING) || SYMBOL_P(message))
        add_string(&out, SYMBOL_P(message) ? rb_sym2str(message) : message);
    else
        describe(&out, NIL_P(message) ? rb_obj_class(exception) : message);
    finish(&out, details, label);
    RB_GC_GUARD(message);
}
