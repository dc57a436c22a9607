#include "sources/payloads.h"

#include <ruby/encoding.h>

#include "base/sql.h"
#include "base/text.h"
#include "capture/context.h"
#include "vm/labels.h"

enum { MOST_KEYS = 5, SQL_CHARACTERS = 4000, WIDEST_CHARACTER = 4, STATEMENTS = 512, ADAPTERS = 4 };

struct rr_payload_kind {
    rr_bytes ending; /* of the event's name */
    bool major;
    const char *labels[MOST_KEYS];
    VALUE keys[MOST_KEYS];
};

#define ENDING(text) .ending = {(const uint8_t *)(text), sizeof(text) - 1}

enum { SQL, JOB };

static rr_payload_kind kinds[] = {
    [SQL] = {ENDING("sql.active_record"), true, {"name", "cached"}},
    [JOB] = {ENDING(".active_job"), true},
    {ENDING(".action_view"), true, {"identifier", "layout", "count", "cache_hit"}},
    {ENDING(".active_record"), false, {"name", "cached", "class_name", "record_count"}},
    {ENDING(".action_controller"), true, {"controller", "action", "method", "format", "status"}},
    {ENDING(".active_support"), false, {"store", "hit"}},
    {ENDING(".action_dispatch"), false, {"middleware"}},
    {ENDING(".action_mailer"), true, {"mailer", "action"}},
    {ENDING(".action_cable"), false, {"channel_class", "action"}},
    {ENDING(".active_storage"), true, {"service"}},
    {ENDING(".railties"), true, {"initializer"}},
};

static VALUE sql_key, connection_key, job_key;

/* Rails' adapters have one name for each class. These few classes are kept alive. */
static struct {
    VALUE class;
    rr_sql_dialect dialect;
} adapters[ADAPTERS];

const rr_payload_kind *rr_payload_kind_of(rr_bytes event) {
    if (rr_bytes_equal(event, kinds[SQL].ending)) return &kinds[SQL];
    for (const rr_payload_kind *kind = kinds + SQL + 1; kind < kinds + RR_COUNT(kinds); kind++) {
        rr_bytes ending = kind->ending;
        if (event.size >= ending.size && event.data[event.size - ending.size] == '.' &&
            memcmp(event.data + event.size - ending.size, ending.data, ending.size) == 0)
            return kind;
    }
    return NULL;
}

bool rr_payload_is_sql(const rr_payload_kind *kind) {
    return kind == &kinds[SQL];
}

bool rr_payload_is_major(const rr_payload_kind *kind) {
    return kind && kind->major;
}

static VALUE call_helper(VALUE data) {
    const VALUE *call = (const VALUE *)data;
    return rb_funcall(rb_path2class("Rrtrace::Notifications"), SYM2ID(call[0]), 1, call[1]);
}

/* A private method of Rrtrace::Notifications. */
static VALUE ask_ruby(const char *helper, VALUE about) {
    VALUE call[] = {ID2SYM(rb_intern(helper)), about};
    return rr_untraced(call_helper, (VALUE)call);
}

static rr_sql_dialect dialect_of(VALUE connection) {
    static unsigned remembered;
    if (NIL_P(connection)) return RR_SQL_UNKNOWN;
    VALUE class = rb_obj_class(connection);
    for (size_t at = 0; at < ADAPTERS; at++)
        if (adapters[at].class == class) return adapters[at].dialect;
    rr_buffer name = {0};
    rr_label_string(&name, ask_ruby("adapter_name", connection));
    rr_sql_dialect dialect = rr_sql_dialect_of(rr_buffer_terminated(&name));
    rr_buffer_free(&name);
    if (rb_const_defined(class, rb_intern("ADAPTER_NAME"))) {
        size_t at = remembered++ % ADAPTERS;
        adapters[at].class = class;
        adapters[at].dialect = dialect;
    }
    return dialect;
}

static rr_bytes first_characters(rr_bytes text, size_t count) {
    if (text.size <= count) return text;
    size_t size = 0;
    for (; count && size < text.size; count--) {
        uint32_t character;
        size_t width = rr_utf8_next((rr_bytes){text.data + size, text.size - size}, &character);
        size += RR_MAX(width, 1);
    }
    return (rr_bytes){text.data, size};
}

static RR_NOINLINE void scrub(rr_buffer *out, rr_bytes sql, bool shortened, rr_sql_dialect dialect) {
    static rr_buffer bare;
    out->size = bare.size = 0;
    rr_sql_scrub(&bare, sql, dialect);
    rr_text_utf8(out, rr_buffer_bytes(&bare));
    shortened |= out->size > RR_SPAN_VALUE_SIZE;
    out->size = rr_utf8_prefix(rr_buffer_bytes(out), RR_SPAN_VALUE_SIZE).size;
    if (shortened) rr_buffer_string(out, "…");
}

/* A statement is known by its hash alone, so that no value is kept even here. */
static rr_bytes without_values(rr_bytes whole, rr_sql_dialect dialect) {
    static struct {
        uint64_t hash;
        rr_buffer text;
    } statements[STATEMENTS];
    rr_bytes sql = first_characters(whole, SQL_CHARACTERS);
    bool shortened = sql.size < whole.size;
    uint64_t hash = rr_bytes_hash(sql) + (uint64_t)dialect * 2 + shortened;
    size_t at = hash % STATEMENTS;
    if (statements[at].hash != hash) {
        statements[at].hash = 0; /* in case memory runs out */
        scrub(&statements[at].text, sql, shortened, dialect);
        statements[at].hash = hash;
    }
    return rr_buffer_bytes(&statements[at].text);
}

static bool reads_as_utf8(VALUE string) {
    int encoding = rb_enc_get_index(string);
    return encoding == rb_utf8_encindex() || encoding == rb_usascii_encindex() ||
           encoding == rb_ascii8bit_encindex();
}

static void add_sql(rr_span_args *args, VALUE payload) {
    VALUE sql = rb_hash_lookup(payload, sql_key);
    if (!RB_TYPE_P(sql, T_STRING)) return;
    rr_sql_dialect dialect = dialect_of(rb_hash_lookup(payload, connection_key));
    rr_bytes text = {(const uint8_t *)RSTRING_PTR(sql), (size_t)RSTRING_LEN(sql)};
    rr_buffer converted = {0};
    if (!reads_as_utf8(sql)) {
        long enough = (long)(SQL_CHARACTERS + 1) * WIDEST_CHARACTER;
        rr_label_string(&converted, rb_str_subseq(sql, 0, RR_MIN(RSTRING_LEN(sql), enough)));
        text = rr_buffer_bytes(&converted);
    }
    rr_span_args_text(args, "sql", without_values(text, dialect));
    if (converted.data) rr_buffer_free(&converted);
    RB_GC_GUARD(sql);
}

void rr_payload_read(rr_span_args *args, const rr_payload_kind *kind, VALUE payload) {
    if (!kind || !RB_TYPE_P(payload, T_HASH)) return;
    if (kind == &kinds[SQL]) add_sql(args, payload);
    if (kind == &kinds[JOB]) {
        VALUE described = ask_ruby("describe_job", rb_hash_lookup(payload, job_key));
        if (RB_TYPE_P(described, T_HASH)) rr_span_args_hash(args, described);
    }
    for (size_t at = 0; at < MOST_KEYS && kind->labels[at]; at++)
        rr_span_args_value(args, kind->labels[at], rb_hash_lookup(payload, kind->keys[at]));
}

static VALUE key(const char *word) {
    VALUE symbol = ID2SYM(rb_intern(word));
    rb_gc_register_mark_object(symbol);
    return symbol;
}

void rr_payloads_init(void) {
    for (rr_payload_kind *kind = kinds; kind < kinds + RR_COUNT(kinds); kind++)
        for (size_t at = 0; at < MOST_KEYS && kind->labels[at]; at++) kind->keys[at] = key(kind->labels[at]);
    for (size_t at = 0; at < ADAPTERS; at++) rb_gc_register_address(&adapters[at].class);
    sql_key = key("sql");
    connection_key = key("connection");
    job_key = key("job");
}
