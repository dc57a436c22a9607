/* Rrtrace.span and Rrtrace.mark: the user's own events. Their names and arguments travel with each event,
 * because such text has no bound. Nothing here runs the user's code, apart from the block. */
#include <ruby.h>

#include "base/text.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "sources/source.h"
#include "vm/labels.h"
#include "vm/values.h"

/* In bytes. UTF-32 is the widest encoding. */
enum { NAME_SIZE = 1024, VALUE_SIZE = 4096, ARGS_SIZE = 8192, FRAMING_SIZE = 64, WIDEST_CHARACTER = 4 };

static uint32_t span_name, mark_name;

/* Replaces the contents of `out`. */
static rr_bytes text_of(rr_buffer *out, VALUE value, long limit) {
    out->size = 0;
    if (SYMBOL_P(value)) value = rb_sym2str(value);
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
    if (out->size > (size_t)limit) {
        out->size = rr_utf8_prefix(rr_buffer_bytes(out), limit).size;
        rr_buffer_string(out, "…");
    }
    return rr_buffer_bytes(out);
}

typedef struct {
    rr_details entries;
    rr_buffer key, text;
} group;

static int add_argument(VALUE key, VALUE value, VALUE context) {
    group *group = (void *)context;
    rr_detail entry = {.label = text_of(&group->key, key, NAME_SIZE)};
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
        entry.bytes = text_of(&group->text, value, VALUE_SIZE);
    }
    size_t before = group->entries.size;
    rr_details_add(&group->entries, &entry);
    if (group->entries.size > before) return ST_CONTINUE;
    rr_add_note("arguments_cut",
                "Some arguments of spans and marks were left out: one event holds %d bytes of them.",
                ARGS_SIZE);
    return ST_STOP;
}

/* Apart, so that its buffers are off the stack while the block runs. `args` is a Hash or nil. */
static RR_NOINLINE void emit(rr_record_type type, uint32_t id, VALUE name, VALUE args) {
    uint8_t entries[ARGS_SIZE], room[NAME_SIZE + ARGS_SIZE + FRAMING_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    group group = {.entries = RR_DETAILS_IN(entries)};
    rr_details_text(&details, "name", text_of(&group.text, name, NAME_SIZE));
    if (!NIL_P(args)) rb_hash_foreach(args, add_argument, (VALUE)&group);
    if (group.entries.size)
        rr_details_add(&details, &(rr_detail){RR_DETAIL_GROUP, rr_bytes_of("args"),
                                              .bytes = rr_details_bytes(&group.entries)});
    rr_buffer_free(&group.key);
    rr_buffer_free(&group.text);
    rr_emit(type, id, &details);
}

typedef struct {
    VALUE name, late_args;
    uint32_t epoch;
} open_span;

static VALUE run_block(VALUE unused) {
    (void)unused;
    return rb_yield_values(0);
}

static VALUE end_span(VALUE context) {
    const open_span *span = (void *)context;
    if (rr_is_recording() && span->epoch == rr_epoch)
        emit(RR_RECORD_LEAVE, span_name, span->name, span->late_args);
    return Qnil;
}

static VALUE run_span(VALUE name, VALUE args, VALUE late_args) {
    if (!rb_block_given_p()) rb_raise(rb_eArgError, "a span needs a block; use Rrtrace.mark for an instant");
    if (!rr_is_recording()) return run_block(Qnil);
    /* The block may change the string. */
    open_span span = {SYMBOL_P(name) ? name : rb_str_new_frozen(name), late_args, rr_epoch};
    emit(RR_RECORD_ENTER, span_name, span.name, args);
    return rb_ensure(run_block, Qnil, end_span, (VALUE)&span);
}

/* Gives the arguments' Hash, or nil. A mistake raises whether or not anything is being recorded. */
static VALUE check(int count, const VALUE *arguments) {
    rb_check_arity(count, 1, 2);
    if (!SYMBOL_P(arguments[0]) && !RB_TYPE_P(arguments[0], T_STRING))
        rb_raise(rb_eTypeError, "the name must be a String or a Symbol, not %s",
                 rb_obj_classname(arguments[0]));
    if (count == 1) return Qnil;
    Check_Type(arguments[1], T_HASH);
    return arguments[1];
}

static VALUE span(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE args = check(count, arguments);
    return run_span(arguments[0], args, Qnil);
}

/* The Hash is read when the span ends, so the block can add to it. */
static VALUE span_with_late_args(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE args = check(count, arguments);
    return run_span(arguments[0], Qnil, args);
}

static VALUE mark(int count, VALUE *arguments, VALUE self) {
    (void)self;
    VALUE args = check(count, arguments);
    if (rr_is_recording()) emit(RR_RECORD_INSTANT, mark_name, arguments[0], args);
    return Qnil;
}

static void define(VALUE native) {
    span_name = rr_name_inline(RR_KIND_SPAN);
    mark_name = rr_name_inline(RR_KIND_MARK);
    VALUE rrtrace = rb_define_module("Rrtrace");
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(rrtrace, "span", span, -1);
    rb_define_singleton_method(rrtrace, "mark", mark, -1);
    rb_define_singleton_method(native, "span_with_late_args", span_with_late_args, -1);
    rb_ext_ractor_safe(false);
}

const rr_source rr_source_spans = {.define = define};
