/* ActiveSupport's events as spans. A span has to nest in the call stack, which a subscriber's separate start
 * and finish calls do not, so Rrtrace::Notifications prepends these two `instrument` methods:
 *
 * - to ActiveSupport::Notifications, which calls the instrumenter only if somebody listens to the event;
 * - to the instrumenter, which Active Record calls directly. */
#include "capture/context.h"
#include "capture/emit.h"
#include "sources/payloads.h"
#include "sources/source.h"

static bool subscribed, wants_all;

typedef struct {
    VALUE arguments[2]; /* the name and the payload */
    VALUE name;         /* as it was, whatever the block does to it */
    const rr_payload_kind *kind;
    rr_fiber *announcer; /* in which the outer wrapper has told the inner one of this event */
    uint32_t epoch;
    bool returned;
} event;

/* False for a name that is no text, and for Rails' private events, whose names begin with "!". */
static bool read_event(event *event, int count, const VALUE *arguments) {
    if (!subscribed || !rr_is_recording() || count < 1 || count > 2 || !rr_in_main_ractor()) return false;
    VALUE name = SYMBOL_P(arguments[0]) ? rb_sym2str(arguments[0]) : arguments[0];
    if (!RB_TYPE_P(name, T_STRING) || (RSTRING_LEN(name) && RSTRING_PTR(name)[0] == '!')) return false;
    event->kind =
        rr_payload_kind_of((rr_bytes){(const uint8_t *)RSTRING_PTR(name), (size_t)RSTRING_LEN(name)});
    event->name = RB_OBJ_FROZEN(name) ? name : rb_str_new_frozen(name);
    event->arguments[0] = arguments[0];
    /* The default payload is made here, since the block may add to it. */
    event->arguments[1] = count == 2 ? arguments[1] : rb_hash_new();
    return true;
}

static RR_NOINLINE void emit_with_payload(rr_record_type type, const event *event) {
    rr_span_args args;
    rr_span_args_init(&args);
    if (type == RR_RECORD_LEAVE && !event->returned) rr_span_args_error(&args);
    rr_payload_read(&args, event->kind, event->arguments[1]);
    if (type != RR_RECORD_LEAVE || event->epoch == rr_epoch) rr_span_emit(type, event->name, &args);
}

static VALUE run_event(VALUE data) {
    event *event = (void *)data;
    VALUE result = rb_call_super(2, event->arguments);
    event->returned = true;
    return result;
}

/* Both objects are on the outer wrapper's stack, so the GC does not move them. */
static uint64_t token_of(const event *event) {
    return (uint64_t)event->arguments[0] * 31 + event->arguments[1];
}

static VALUE withdraw(VALUE data) {
    const event *event = (void *)data;
    if (event->announcer) event->announcer->announced = 0;
    return Qnil;
}

static VALUE end_event(VALUE data) {
    const event *event = (void *)data;
    withdraw(data);
    if (!rr_is_recording() || event->epoch != rr_epoch) return Qnil;
    if (rr_payload_is_sql(event->kind))
        rr_span_emit(RR_RECORD_LEAVE, event->name, NULL);
    else
        emit_with_payload(RR_RECORD_LEAVE, event);
    return Qnil;
}

/* A query that is still running should show its SQL. Other events learn their outcome as they go. */
static VALUE record(event *event) {
    bool lasts = rb_block_given_p();
    if (lasts && !rr_payload_is_sql(event->kind))
        rr_span_emit(RR_RECORD_ENTER, event->name, NULL);
    else
        emit_with_payload(lasts ? RR_RECORD_ENTER : RR_RECORD_INSTANT, event);
    event->epoch = rr_epoch;
    if (event->announcer) event->announcer->announced = token_of(event);
    return rb_ensure(run_event, (VALUE)event, lasts ? end_event : withdraw, (VALUE)event);
}

static VALUE instrument_outer(int count, VALUE *arguments, VALUE self) {
    (void)self;
    event event = {0};
    if (!read_event(&event, count, arguments)) return rb_call_super(count, arguments);
    if (!wants_all && !rr_payload_is_major(event.kind)) return run_event((VALUE)&event);
    event.announcer = rr_context_fiber();
    return record(&event);
}

static VALUE instrument_inner(int count, VALUE *arguments, VALUE self) {
    (void)self;
    event event = {0};
    if (!read_event(&event, count, arguments)) return rb_call_super(count, arguments);
    rr_fiber *fiber = rr_context_fiber();
    if (fiber->announced != token_of(&event)) return record(&event);
    fiber->announced = 0;
    return run_event((VALUE)&event);
}

static VALUE want_events(VALUE self, VALUE any, VALUE all) {
    subscribed = RTEST(any);
    wants_all = RTEST(all);
    return self;
}

static void define(VALUE native) {
    rr_payloads_init();
    rb_define_singleton_method(native, "want_events", want_events, 2);
    rb_ext_ractor_safe(true);
    rb_define_method(rb_define_module_under(native, "Notifications"), "instrument", instrument_outer, -1);
    rb_define_method(rb_define_module_under(native, "Instrumenter"), "instrument", instrument_inner, -1);
    rb_ext_ractor_safe(false);
}

const rr_source rr_source_notifications = {.define = define};
