/* A Rack request's span. This is on every request's path, so it reads the Hashes itself and runs no Ruby
 * code. */
#include "base/text.h"
#include "base/traceparent.h"
#include "sources/source.h"
#include "sources/units.h"
#include "vm/labels.h"

enum { REQUEST_ID_SIZE = 255 };
enum {
    METHOD,
    SCRIPT,
    PATH,
    RAILS_ID,
    CLIENT_ID,
    REPLY_ID,
    OLD_REPLY_ID,
    TRACEPARENT,
    OWN_GROUP,
    RAILS_ROUTE,
    SINATRA_ROUTE,
    CONTROLLER,
    KEYS
};

static VALUE keys[KEYS];
static ID action_name;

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

/* "OrdersController#index", or else the route. A path would make a group of each record. */
static void find_group(rr_buffer *group, VALUE env) {
    if (!RB_TYPE_P(env, T_HASH)) return;
    rr_label_string(group, rb_hash_lookup(env, keys[OWN_GROUP]));
    if (group->size) return;
    VALUE controller = rb_hash_lookup(env, keys[CONTROLLER]);
    VALUE action = RB_TYPE_P(controller, T_OBJECT) ? rb_attr_get(controller, action_name) : Qnil;
    if (RB_TYPE_P(action, T_STRING)) {
        rr_label_module(group, rb_obj_class(controller));
        rr_buffer_byte(group, '#');
        rr_label_string(group, action);
        return;
    }
    rr_label_string(group, rb_hash_lookup(env, keys[SINATRA_ROUTE]));
    if (!group->size) rr_label_string(group, rb_hash_lookup(env, keys[RAILS_ROUTE]));
}

/* Nil while the request has not been routed. */
static VALUE request_group(VALUE self, VALUE env) {
    (void)self;
    static rr_buffer group;
    group.size = 0;
    find_group(&group, env);
    return group.size ? rb_utf8_str_new((const char *)group.data, (long)group.size) : Qnil;
}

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

static void describe(const rr_unit *unit, VALUE reply, rr_span_args *args, rr_buffer *group) {
    VALUE env = unit->subject;
    bool listed = RB_TYPE_P(reply, T_ARRAY);
    add_name(args, unit->name);
    if (listed) rr_span_args_value(args, "status", rb_ary_entry(reply, 0));
    if (reply == Qundef) rr_span_args_error(args);
    add_id(args, env, listed ? rb_ary_entry(reply, 1) : Qnil);
    VALUE parent = rr_unit_traceparent(unit);
    if (NIL_P(parent))
        rr_span_args_text(args, "traceparent", rr_traceparent(field(env, TRACEPARENT)));
    else
        rr_span_args_value(args, "traceparent", parent);
    find_group(group, env);
}

/* Runs the block, which gives the reply, as a unit. */
static VALUE request_span(VALUE self, VALUE owner, VALUE name, VALUE env) {
    (void)self;
    Check_Type(name, T_STRING);
    return rr_unit_run(&(rr_unit){.owner = owner, .name = name, .subject = env, .describe = describe},
                       rr_bytes_of("request"), Qnil);
}

static void define(VALUE native) {
    static const char *const words[KEYS] = {[METHOD] = "REQUEST_METHOD",
                                            [SCRIPT] = "SCRIPT_NAME",
                                            [PATH] = "PATH_INFO",
                                            [RAILS_ID] = "action_dispatch.request_id",
                                            [CLIENT_ID] = "HTTP_X_REQUEST_ID",
                                            [REPLY_ID] = "x-request-id",
                                            [OLD_REPLY_ID] = "X-Request-Id",
                                            [TRACEPARENT] = "HTTP_TRACEPARENT",
                                            [OWN_GROUP] = "rrtrace.group",
                                            [RAILS_ROUTE] = "action_dispatch.route_uri_pattern",
                                            [SINATRA_ROUTE] = "sinatra.route",
                                            [CONTROLLER] = "action_controller.instance"};
    action_name = rb_intern("@_action_name");
    for (int key = 0; key < KEYS; key++)
        rb_gc_register_mark_object(keys[key] = rb_interned_str_cstr(words[key]));
    rb_define_singleton_method(native, "request_name", request_name, 1);
    rb_define_singleton_method(native, "request_span", request_span, 3);
    rb_define_singleton_method(native, "request_group", request_group, 1);
}

const rr_source rr_source_requests = {.define = define};
