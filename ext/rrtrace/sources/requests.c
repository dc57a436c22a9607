/* A Rack request's span. This is on every request's path, so it reads the Hashes itself and runs no Ruby
 * code. */
#include "base/text.h"
#include "base/traceparent.h"
#include "capture/emit.h"
#include "sources/source.h"
#include "sources/spans.h"

enum { REQUEST_ID_SIZE = 255 };
enum { METHOD, SCRIPT, PATH, RAILS_ID, CLIENT_ID, REPLY_ID, OLD_REPLY_ID, TRACEPARENT, KEYS };

static VALUE keys[KEYS];

/* No bytes unless `hash` is a Hash that holds a String there. */
static rr_bytes field(VALUE hash, int key) {
    VALUE value = RB_TYPE_P(hash, T_HASH) ? rb_hash_lookup(hash, keys[key]) : Qnil;
    if (!RB_TYPE_P(value, T_STRING)) return (rr_bytes){0};
    return (rr_bytes){(const uint8_t *)RSTRING_PTR(value), (size_t)RSTRING_LEN(value)};
}

/* Some servers leave a fragment or a proxy's query in the path. False once one has been met. */
static bool append_path(rr_buffer *name, rr_bytes part) {
    size_t size = 0;
    while (size < RR_MIN(part.size, RR_SPAN_VALUE_SIZE) && part.data[size] != '?' && part.data[size] != '#' &&
           part.data[size] != ';')
        size++;
    rr_text_utf8(name, (rr_bytes){part.data, size});
    return size == part.size;
}

/* "GET /orders/7". It has to be read before the application runs, since routers rewrite the path. */
static VALUE request_name(VALUE self, VALUE env) {
    (void)self;
    static rr_buffer name;
    name.size = 0;
    rr_text_utf8(&name, rr_utf8_prefix(field(env, METHOD), RR_SPAN_NAME_SIZE));
    rr_buffer_byte(&name, ' ');
    if (append_path(&name, field(env, SCRIPT))) append_path(&name, field(env, PATH));
    return rb_obj_freeze(rb_utf8_str_new((const char *)name.data, (long)name.size));
}

typedef struct {
    VALUE name, env, reply; /* the reply is Qundef until there is one */
    uint32_t epoch;
} request;

static void add_name(rr_span_args *args, VALUE name) {
    rr_bytes text = {(const uint8_t *)RSTRING_PTR(name), (size_t)RSTRING_LEN(name)};
    const uint8_t *space = memchr(text.data, ' ', text.size);
    if (!space) return;
    size_t size = (size_t)(space - text.data);
    rr_span_args_text(args, "method", (rr_bytes){text.data, size});
    rr_bytes path = rr_utf8_prefix((rr_bytes){space + 1, text.size - size - 1}, RR_SPAN_VALUE_SIZE);
    rr_details_text(&args->entries, "path", path);
}

static void add_id(rr_span_args *args, VALUE env, VALUE headers) {
    rr_bytes id = {0};
    for (int key = RAILS_ID; key <= OLD_REPLY_ID && !id.size; key++)
        id = field(key < REPLY_ID ? env : headers, key);
    static rr_buffer text;
    text.size = 0;
    rr_text_utf8(&text, rr_utf8_prefix(id, REQUEST_ID_SIZE));
    rr_span_args_text(args, "request_id", rr_buffer_bytes(&text));
}

static VALUE respond(VALUE data) {
    return ((request *)data)->reply = rb_yield_values(0);
}

static RR_NOINLINE VALUE end_request(VALUE data) {
    const request *request = (void *)data;
    if (!rr_is_recording() || request->epoch != rr_epoch) return Qnil;
    bool listed = RB_TYPE_P(request->reply, T_ARRAY);
    rr_span_args args;
    rr_span_args_init(&args);
    add_name(&args, request->name);
    if (listed) rr_span_args_value(&args, "status", rb_ary_entry(request->reply, 0));
    if (request->reply == Qundef) rr_span_args_error(&args);
    add_id(&args, request->env, listed ? rb_ary_entry(request->reply, 1) : Qnil);
    rr_span_args_text(&args, "traceparent", rr_traceparent(field(request->env, TRACEPARENT)));
    rr_span_emit(RR_RECORD_LEAVE, request->name, &args);
    return Qnil;
}

/* Runs the block, which gives the reply, as a span. */
static VALUE request_span(VALUE self, VALUE name, VALUE env) {
    (void)self;
    Check_Type(name, T_STRING);
    if (!rr_is_recording()) return rb_yield_values(0);
    rr_span_emit(RR_RECORD_ENTER, name, NULL);
    request request = {name, env, Qundef, rr_epoch};
    return rb_ensure(respond, (VALUE)&request, end_request, (VALUE)&request);
}

static void define(VALUE native) {
    static const char *const words[KEYS] = {[METHOD] = "REQUEST_METHOD",
                                            [SCRIPT] = "SCRIPT_NAME",
                                            [PATH] = "PATH_INFO",
                                            [RAILS_ID] = "action_dispatch.request_id",
                                            [CLIENT_ID] = "HTTP_X_REQUEST_ID",
                                            [REPLY_ID] = "x-request-id",
                                            [OLD_REPLY_ID] = "X-Request-Id",
                                            [TRACEPARENT] = "HTTP_TRACEPARENT"};
    for (int key = 0; key < KEYS; key++)
        rb_gc_register_mark_object(keys[key] = rb_interned_str_cstr(words[key]));
    rb_define_singleton_method(native, "request_name", request_name, 1);
    rb_define_singleton_method(native, "request_span", request_span, 2);
}

const rr_source rr_source_requests = {.define = define};
