/* Rrtrace.span and Rrtrace.mark: the user's own events. Their names and arguments travel with each event,
 * because such text has no bound. Nothing here runs the user's code, apart from the block. */
#include "sources/spans.h"

#include <ruby/encoding.h>

#include "base/text.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "sources/samples/samples.h"
#include "sources/source.h"
#include "vm/labels.h"
#include "vm/threads.h"
#include "vm/values.h"

/* In bytes. UTF-32 is the widest encoding. */
enum { FRAMING_SIZE = 64, WIDEST_CHARACTER = 4 };

static uint32_t span_name, mark_name;

static rr_bytes cut(rr_buffer *text, long limit) {
    if (text->size > (size_t)limit) {
        text->size = rr_utf8_prefix(rr_buffer_bytes(text), limit).size;
        rr_buffer_string(text, "…");
    }
    return rr_buffer_bytes(text);
}

static RR_NOINLINE rr_bytes converted(rr_buffer *out, VALUE value, long limit) {
    if (RB_TYPE_P(value, T_STRING)) {
        long enough = (limit + WIDEST_CHARACTER) * WIDEST_CHARACTER;
        rr_label_string(out, RSTRING_LEN(value) > enough ? rb_str_subseq(value, 0, enough) : value);
    } else {
        uint8_t room[RR_VALUE_MOST + FRAMING_SIZE];
        rr_details details = RR_DETAILS_IN(room);
        rr_detail described;
        rr_details_value(&details, "", value);
        rr_details_find(rr_details_bytes(&details), "", RR_DETAIL_TEXT, &described);
        rr_buffer_append(out, described.bytes.data, described.bytes.size);
    }
    return cut(out, limit);
}

/* The string's own bytes where they will do, and otherwise those of `spare`, which is empty. */
static rr_bytes text_of(rr_buffer *spare, VALUE value, long limit) {
    if (SYMBOL_P(value)) value = rb_sym2str(value);
    if (RB_TYPE_P(value, T_STRING) && RSTRING_LEN(value) <= limit) {
        rr_bytes own = {(const uint8_t *)RSTRING_PTR(value), (size_t)RSTRING_LEN(value)};
        if (rb_enc_str_asciionly_p(value) && !memchr(own.data, 0, own.size)) return own;
    }
    return converted(spare, value, limit);
}

static bool add(rr_span_args *args, const rr_detail *entry) {
    size_t before = args->entries.size;
    rr_details_add(&args->entries, entry);
    if (args->entries.size > before) return true;
    rr_add_note("arguments_cut",
                "Some arguments of spans and marks were left out: one event holds %d bytes of them.",
                RR_SPAN_ARGS_SIZE);
    return false;
}

static bool add_value(rr_span_args *args, rr_bytes label, VALUE value) {
    rr_buffer spare = {0};
    rr_detail entry = {.label = label};
    if (NIL_P(value)) {
        entry.type = RR_DETAIL_NIL;
    } else if (value == Qtrue || value == Qfalse) {
        entry.type = value == Qtrue ? RR_DETAIL_TRUE : RR_DETAIL_FALSE;
    } else if (FIXNUM_P(value) || (RB_TYPE_P(value, T_BIGNUM) && rb_absint_numwords(value, 1, NULL) < 64)) {
        entry.type = RR_DETAIL_INT;
        entry.number = NUM2LL(value);
    } else if (RB_FLOAT_TYPE_P(value)) {
        entry.type = RR_DETAIL_FLOAT;
        entry.real = RFLOAT_VALUE(value);
    } else {
        entry.type = RR_DETAIL_TEXT;
        entry.bytes = text_of(&spare, value, RR_SPAN_VALUE_SIZE);
    }
    bool added = add(args, &entry);
    if (spare.data) rr_buffer_free(&spare);
    return added;
}

void rr_span_args_value(rr_span_args *args, const char *label, VALUE value) {
    if (!NIL_P(value)) add_value(args, rr_bytes_of(label), value);
}

void rr_span_args_text(rr_span_args *args, const char *label, rr_bytes text) {
    if (text.size) add(args, &(rr_detail){RR_DETAIL_TEXT, rr_bytes_of(label), .bytes = text});
}

static int add_pair(VALUE key, VALUE value, VALUE args) {
    /* A copy, since describing the value may start a GC that moves the key. */
    rr_buffer label = {0};
    bool added =
        add_value((rr_span_args *)args,
                  converted(&label, SYMBOL_P(key) ? rb_sym2str(key) : key, RR_SPAN_NAME_SIZE), value);
    rr_buffer_free(&label);
    return added ? ST_CONTINUE : ST_STOP;
}

void rr_span_args_hash(rr_span_args *args, VALUE hash) {
    rb_hash_foreach(hash, add_pair, (VALUE)args);
}

/* For a throw or a killed thread, rb_ensure sets it to nil. */
void rr_span_args_error(rr_span_args *args) {
    VALUE error = rb_errinfo();
    if (RB_TYPE_P(error, T_OBJECT)) rr_span_args_value(args, "error", rb_obj_class(error));
}

void rr_span_add_name(rr_details *details, VALUE name) {
    rr_buffer spare = {0};
    rr_details_text(details, "name", text_of(&spare, name, RR_SPAN_NAME_SIZE));
    if (spare.data) rr_buffer_free(&spare);
}

RR_NOINLINE void rr_span_emit_with(rr_record_type type, VALUE name, const rr_span_args *args, rr_bytes more) {
    uint8_t room[RR_SPAN_NAME_SIZE + RR_SPAN_MORE_SIZE + RR_SPAN_ARGS_SIZE + FRAMING_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    rr_span_add_name(&details, name);
    if (more.size) memcpy(room + details.size, more.data, more.size);
    details.size += more.size;
    if (args && args->entries.size)
        rr_details_add(&details, &(rr_detail){RR_DETAIL_GROUP, rr_bytes_of("args"),
                                              .bytes = rr_details_bytes(&args->entries)});
    if (type == RR_RECORD_ENTER)
        rr_emit_with_stack(type, span_name, &details);
    else
        rr_emit(type, type == RR_RECORD_INSTANT ? mark_name : span_name, &details);
}

void rr_span_emit(rr_record_type type, VALUE name, const rr_span_args *args) {
    rr_span_emit_with(type, name, args, (rr_bytes){0});
}

/* Apart, so that its buffer is off the stack while the block runs. `hash` may be nil. */
static RR_NOINLINE void emit_with(rr_record_type type, VALUE name, VALUE hash) {
    rr_span_args args;
    rr_span_args_init(&args);
    if (!NIL_P(hash)) rr_span_args_hash(&args, hash);
    rr_span_emit(type, name, &args);
}

typedef struct {
    VALUE name;
    uint32_t epoch;
} open_span;

static VALUE run_block(VALUE unused) {
    (void)unused;
    return rb_yield_values(0);
}

static VALUE end_span(VALUE context) {
    const open_span *span = (void *)context;
    if (rr_is_recording() && span->epoch == rr_epoch) rr_span_emit(RR_RECORD_LEAVE, span->name, NULL);
    return Qnil;
}

void rr_span_check_name(VALUE name) {
    if (!SYMBOL_P(name) && !RB_TYPE_P(name, T_STRING))
        rb_raise(rb_eTypeError, "the name must be a String or a Symbol, not %s", rb_obj_classname(name));
}

/* Gives the arguments' Hash, or nil. A mistake raises whether or not anything is being recorded. */
static VALUE check(int count, const VALUE *arguments) {
    rb_check_arity(count, 1, 2);
    rr_span_check_name(arguments[0]);
    if (count == 1) return Qnil;
    Check_Type(arguments[1], T_HASH);
    return arguments[1];
}

static VALUE span(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE args = check(count, arguments), name = arguments[0];
    if (!rb_block_given_p()) rb_raise(rb_eArgError, "a span needs a block; use Rrtrace.mark for an instant");
    if (!rr_is_recording()) return run_block(Qnil);
    /* The block may change the string. */
    open_span open = {SYMBOL_P(name) ? name : rb_str_new_frozen(name), 0};
    emit_with(RR_RECORD_ENTER, open.name, args);
    open.epoch = rr_epoch; /* a forked child's first event begins a new one */
    return rb_ensure(run_block, Qnil, end_span, (VALUE)&open);
}

typedef struct {
    VALUE name, args;
    uint32_t epoch;
    bool returned;
} library_call;

static VALUE run_call(VALUE context) {
    VALUE result = rb_yield_values(0);
    ((library_call *)context)->returned = true;
    return result;
}

static RR_NOINLINE VALUE end_call(VALUE context) {
    const library_call *call = (void *)context;
    if (!rr_is_recording() || call->epoch != rr_epoch) return Qnil;
    rr_span_args args;
    rr_span_args_init(&args);
    if (!call->returned) rr_span_args_error(&args);
    rr_span_args_hash(&args, call->args);
    rr_span_emit(RR_RECORD_LEAVE, call->name, &args);
    return Qnil;
}

/* A span whose end has the outcome: the class of an exception, and what the block has added to `args`. */
static VALUE span_with_outcome(VALUE self, VALUE name, VALUE args) {
    (void)self;
    Check_Type(name, T_SYMBOL);
    Check_Type(args, T_HASH);
    if (!rr_is_recording()) return run_block(Qnil);
    emit_with(RR_RECORD_ENTER, name, args);
    library_call call = {name, args, rr_epoch, false};
    return rb_ensure(run_call, (VALUE)&call, end_call, (VALUE)&call);
}

/* The rest of Native is for the main Ractor alone, and a library may be called in any. */
static VALUE is_recording_here(VALUE self) {
    (void)self;
    return rr_is_recording() && rr_in_main_ractor() ? Qtrue : Qfalse;
}

static VALUE mark(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE args = check(count, arguments);
    if (rr_is_recording()) emit_with(RR_RECORD_INSTANT, arguments[0], args);
    return Qnil;
}

static void define(VALUE native) {
    rb_define_singleton_method(native, "span_with_outcome", span_with_outcome, 2);
    span_name = rr_name_inline(RR_KIND_SPAN);
    mark_name = rr_name_inline(RR_KIND_MARK);
    VALUE rrtrace = rb_define_module("Rrtrace");
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(rrtrace, "span", span, -1);
    rb_define_singleton_method(rrtrace, "mark", mark, -1);
    rb_define_singleton_method(native, "recording?", is_recording_here, 0);
    rb_ext_ractor_safe(false);
}

const rr_source rr_source_spans = {.define = define};
