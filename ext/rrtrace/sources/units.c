#include "sources/units.h"

#include <pthread.h>

#include "base/text.h"
#include "capture/context.h"
#include "capture/rings.h"
#include "platform/clock.h"
#include "sources/hangs/watchdog.h"
#include "sources/source.h"
#include "vm/labels.h"

/* The ring of running units. It keeps none of them alive: a fiber that is dropped half way never ends its
 * unit, which then leaves the ring when it is collected. */
static rr_unit running = {.older = &running, .newer = &running};

/* For changing the ring, and for the watchdog's reading of it. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int64_t overdue_ns;
static void (*overdue_duty)(void); /* NULL while no unit is ever overdue */

static void join(rr_unit *unit) {
    pthread_mutex_lock(&lock);
    unit->older = running.older;
    unit->newer = &running;
    unit->older->newer = running.older = unit;
    pthread_mutex_unlock(&lock);
}

static void leave(rr_unit *unit) {
    if (!unit->older) return;
    pthread_mutex_lock(&lock);
    unit->older->newer = unit->newer;
    unit->newer->older = unit->older;
    unit->older = unit->newer = NULL;
    pthread_mutex_unlock(&lock);
}

static void mark_unit(void *data) {
    const rr_unit *unit = data;
    rb_gc_mark(unit->owner);
    rb_gc_mark(unit->name);
    rb_gc_mark(unit->subject);
}

static void free_unit(void *data) {
    leave(data);
    ruby_xfree(data);
}

static const rb_data_type_t unit_type = {"rrtrace unit",
                                         {.dmark = mark_unit, .dfree = free_unit},
                                         .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED};

static rr_buffer group_text;
static ID traceparent_id, slower_than_id, saver_id;

static void add_group(rr_details *details) {
    if (group_text.size)
        rr_details_text(details, "group", rr_utf8_prefix(rr_buffer_bytes(&group_text), RR_SPAN_NAME_SIZE));
}

static int64_t due_time(const rr_unit *unit) {
    VALUE slower_than = overdue_duty ? rb_attr_get(unit->owner, slower_than_id) : Qnil;
    if (!RB_FLOAT_TYPE_P(slower_than) || NIL_P(rb_attr_get(unit->owner, saver_id))) return INT64_MAX;
    return unit->began_ns +
           (int64_t)RR_MIN(RR_MAX(RFLOAT_VALUE(slower_than) * 1e9, (double)overdue_ns), 0x1p61);
}

static RR_NOINLINE void begin_unit(rr_unit *unit, rr_bytes kind, VALUE group) {
    unit->context = rr_context_ruby();
    unit->start = rr_rings_moment(rr_rings_held(), unit->context);
    memcpy(unit->kind, kind.data, RR_MIN(kind.size, sizeof unit->kind - 1));
    uint8_t room[RR_SPAN_MORE_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    rr_details_text(&details, "unit", kind);
    group_text.size = 0;
    rr_label_string(&group_text, group);
    add_group(&details);
    rr_span_args args;
    rr_span_args_init(&args);
    if (unit->described_early) unit->describe(unit, Qnil, &args, &group_text);
    rr_span_emit_with(RR_RECORD_ENTER, unit->name, &args, rr_details_bytes(&details));
    unit->began_ns = rr_clock_monotonic_ns();
    unit->usage = rr_usage_now();
    unit->due_ns = due_time(unit);
    join(unit);
}

static RR_NOINLINE VALUE end_unit(VALUE data) {
    rr_unit *unit = (rr_unit *)data;
    leave(unit);
    if (!rr_is_recording() || unit->context.epoch != rr_epoch) return Qnil;
    rr_span_args args;
    rr_span_args_init(&args);
    group_text.size = 0;
    unit->describe(unit, unit->result, &args, &group_text);
    uint8_t room[RR_SPAN_MORE_SIZE];
    rr_details details = RR_DETAILS_IN(room);
    rr_usage_add_since(&details, &unit->usage);
    add_group(&details);
    rr_span_emit_with(RR_RECORD_LEAVE, unit->name, &args, rr_details_bytes(&details));
    return Qnil;
}

static VALUE run_block(VALUE data) {
    return ((rr_unit *)data)->result = rb_yield_values(0);
}

VALUE rr_unit_run(const rr_unit *wanted, rr_bytes kind, VALUE group) {
    if (!rr_rings_current()) return rb_yield_values(0);
    rr_unit *unit;
    VALUE holder = TypedData_Make_Struct(0, rr_unit, &unit_type, unit);
    *unit = *wanted;
    RB_OBJ_WRITTEN(holder, Qundef, unit->owner);
    RB_OBJ_WRITTEN(holder, Qundef, unit->name);
    RB_OBJ_WRITTEN(holder, Qundef, unit->subject);
    unit->result = Qundef;
    begin_unit(unit, kind, group);
    VALUE result = rb_ensure(run_block, (VALUE)unit, end_unit, (VALUE)unit);
    RB_GC_GUARD(holder);
    return result;
}

VALUE rr_unit_traceparent(const rr_unit *unit) {
    return rb_attr_get(unit->owner, traceparent_id);
}

static void describe_by_hash(const rr_unit *unit, VALUE result, rr_span_args *args, rr_buffer *group) {
    (void)group;
    if (result == Qundef) rr_span_args_error(args);
    rr_span_args_hash(args, unit->subject);
    rr_span_args_value(args, "traceparent", rr_unit_traceparent(unit));
}

/* The Hash `args` is read at the end, so the block may add to it. */
static VALUE unit_span(VALUE self, VALUE owner, VALUE kind, VALUE name, VALUE group, VALUE args) {
    (void)self;
    Check_Type(kind, T_SYMBOL);
    Check_Type(name, T_STRING);
    Check_Type(args, T_HASH);
    rr_unit wanted = {.owner = owner,
                      .name = rb_str_new_frozen(name),
                      .subject = args,
                      .describe = describe_by_hash,
                      .described_early = true};
    return rr_unit_run(&wanted, rr_bytes_of(rb_id2name(rb_sym2id(kind))), group);
}

/* The innermost one on this fiber, or nil. */
static VALUE current_unit(VALUE self) {
    (void)self;
    if (!rr_rings_current()) return Qnil;
    rr_context here = rr_context_ruby();
    for (const rr_unit *unit = running.older; unit != &running; unit = unit->older)
        if (memcmp(&unit->context, &here, sizeof here) == 0) return unit->owner;
    return Qnil;
}

/* An empty Array, after which all units in the ring are alive and can be pushed onto it. */
static VALUE room_for_owners(void) {
    long count = 0;
    for (const rr_unit *unit = running.newer; unit != &running; unit = unit->newer) count++;
    VALUE found = rb_ary_new_capa(count); /* so that no GC starts below */
    /* Until a sweep has ended, a unit in the ring may be garbage. Switching the GC off ends it. */
    if (rb_gc_latest_gc_info(ID2SYM(rb_intern("state"))) == ID2SYM(rb_intern("sweeping")) &&
        !RTEST(rb_gc_disable()))
        rb_gc_enable();
    return found;
}

/* Those that have run for at least so many seconds, oldest first. */
static VALUE running_units(VALUE self, VALUE seconds) {
    (void)self;
    double latest = (double)rr_clock_monotonic_ns() - NUM2DBL(seconds) * 1e9;
    VALUE found = room_for_owners();
    for (const rr_unit *unit = running.newer; unit != &running && (double)unit->began_ns <= latest;
         unit = unit->newer)
        rb_ary_push(found, unit->owner);
    return found;
}

void rr_units_set_overdue(int64_t ns, void (*duty)(void)) {
    overdue_ns = ns;
    overdue_duty = duty;
    rr_watchdog_add(duty);
}

int64_t rr_units_next_due(void) {
    int64_t due = INT64_MAX;
    pthread_mutex_lock(&lock);
    for (const rr_unit *unit = running.newer; unit != &running; unit = unit->newer)
        due = RR_MIN(due, unit->due_ns);
    pthread_mutex_unlock(&lock);
    return due;
}

static rr_unit *claim_oldest(int64_t now) {
    rr_unit *unit = running.newer;
    while (unit != &running && unit->due_ns > now) unit = unit->newer;
    unit->due_ns = INT64_MAX;
    return unit == &running ? NULL : unit;
}

bool rr_units_claim_overdue(rr_overdue_unit *oldest) {
    int64_t now = rr_clock_monotonic_ns();
    pthread_mutex_lock(&lock);
    const rr_unit *unit = claim_oldest(now);
    if (unit) {
        *oldest = (rr_overdue_unit){.running_ns = now - unit->began_ns, .start = unit->start};
        memcpy(oldest->kind, unit->kind, sizeof oldest->kind);
    }
    while (claim_oldest(now)) continue;
    pthread_mutex_unlock(&lock);
    return unit;
}

/* Only the GVL's holder changes the ring, so the lock is for the times alone. */
static VALUE claim_overdue_units(VALUE self) {
    (void)self;
    int64_t now = rr_clock_monotonic_ns();
    if (rr_units_next_due() > now) return rb_ary_new();
    VALUE found = room_for_owners();
    for (;;) {
        pthread_mutex_lock(&lock);
        const rr_unit *unit = claim_oldest(now);
        pthread_mutex_unlock(&lock);
        if (!unit) break;
        rb_ary_push(found, unit->owner);
    }
    return found;
}

/* The seconds within which no unit can become overdue, not even one that has yet to begin; or nil. */
static VALUE until_overdue(VALUE self) {
    (void)self;
    int64_t ns = RR_MIN(rr_units_next_due() - rr_clock_monotonic_ns(), RR_MAX(overdue_ns, 100 * RR_MS));
    return overdue_duty ? DBL2NUM((double)RR_MAX(ns, 0) / 1e9) : Qnil;
}

static void forget_running(void) {
    while (running.newer != &running) leave(running.newer);
}

static void stop(void) {
    forget_running();
    overdue_duty = NULL;
}

static void forked(void) {
    forget_running();
    if (overdue_duty) rr_watchdog_add(overdue_duty);
}

static void after_fork_in_child(void) {
    lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
}

static void define(VALUE native) {
    pthread_atfork(NULL, NULL, after_fork_in_child);
    slower_than_id = rb_intern("@slower_than");
    saver_id = rb_intern("@saver");
    rb_define_singleton_method(native, "claim_overdue_units", claim_overdue_units, 0);
    rb_define_singleton_method(native, "until_overdue", until_overdue, 0);
    traceparent_id = rb_intern("@traceparent");
    rb_define_singleton_method(native, "unit_span", unit_span, 5);
    rb_define_singleton_method(native, "current_unit", current_unit, 0);
    rb_define_singleton_method(native, "running_units", running_units, 1);
}

const rr_source rr_source_units = {.define = define, .stop = stop, .forked = forked};
