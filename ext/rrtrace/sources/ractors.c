/* The VM's call hooks belong to one Ractor, and there is no safe moment to install them in another. This says
 * so when one starts, and keeps other Ractors from switching off the main one's hooks. */
#include "sources/ractors.h"

#include <pthread.h>

#include "base/error.h"
#include "base/memory.h"
#include "capture/emit.h"
#include "capture/names.h"
#include "sources/allocations/allocations.h"
#include "sources/gc.h"
#include "sources/source.h"
#include "sources/usage.h"
#include "vm/threads.h"

#define UNTRACED                                                                                             \
    "Calls in Ractors other than the main one are not traced by the hook engine; --engine probes traces them."

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static RR_ARRAY(VALUE) kept; /* alive until the stop */
static bool watching, hooks_in_use, sampling;
static atomic_bool said, any_seen;

static void mark_kept(void *unused) {
    (void)unused;
    for (size_t at = 0; at < kept.count; at++) rb_gc_mark(kept.items[at]);
}

static void keep(VALUE ractor) {
    if (!RR_VM_RACTOR_FREES_HOOKS) return;
    pthread_mutex_lock(&lock);
    *RR_PUSH(kept) = ractor;
    pthread_mutex_unlock(&lock);
}

static void declare_untraced(void) {
    if (atomic_exchange(&said, true)) return;
    rr_add_note(
        "ractor_raises",
        RR_VM_RACTOR_FREES_HOOKS
            ? "Raises and GC in Ractors other than the main one are not recorded. On this Ruby, one that uses a "
              "TracePoint of its own switches off the main Ractor's hooks."
            : "Raises in Ractors other than the main one are not recorded.");
    if (sampling) rr_add_note("ractor_samples", "Ractors other than the main one are not sampled.");
    if (!hooks_in_use) return;
    rr_add_note("ractor_calls", UNTRACED);
    rr_say(UNTRACED);
}

static void on_new_ractor(VALUE tracepoint, void *unused) {
    (void)unused;
    any_seen = true;
    if (rb_tracearg_event_flag(rb_tracearg_from_tracepoint(tracepoint)) == RUBY_EVENT_CALL) {
        rr_usage_see_ractor();
        if (!rr_in_main_ractor()) return;
        rr_allocations_before_ractor();
        rr_gc_before_ractor();
        return;
    }
    if (!rr_is_recording()) return;
    keep(rb_tracearg_return_value(rb_tracearg_from_tracepoint(tracepoint)));
    declare_untraced();
}

/* Once for the process, since a targeted TracePoint makes YJIT recompile. It costs nothing until it fires. */
static void watch_new_ractors(VALUE ractor_class) {
    static const rb_data_type_t keeper = {"rrtrace ractors", {.dmark = mark_kept}, .flags = 0};
    watching = true;
    rr_vm_watch_gc(&keeper);
    VALUE tracepoint = rb_tracepoint_new(0, RUBY_EVENT_CALL | RUBY_EVENT_RETURN, on_new_ractor, NULL);
    rb_gc_register_mark_object(tracepoint);
    VALUE target = rb_hash_new();
    rb_hash_aset(target, ID2SYM(rb_intern("target")), rb_obj_method(ractor_class, ID2SYM(rb_intern("new"))));
    rb_funcallv_kw(tracepoint, rb_intern("enable"), 1, &target, RB_PASS_KEYWORDS);
}

static VALUE keep_existing(RB_BLOCK_CALL_FUNC_ARGLIST(ractor, unused)) {
    (void)unused, (void)argc, (void)argv, (void)blockarg;
    keep(ractor);
    if (kept.count > 1) any_seen = true;
    return Qnil;
}

/* True if another is alive. */
static bool look_for_ractors(void) {
    VALUE ractor_class = rb_path2class("Ractor");
    if (RR_VM_RACTOR_FREES_HOOKS && (!watching || any_seen))
        rb_block_call(rb_path2class("ObjectSpace"), rb_intern("each_object"), 1, &ractor_class, keep_existing,
                      Qnil);
    if (!watching) watch_new_ractors(ractor_class);
    bool others = rr_vm_ractor_count() > 1;
    if (others) any_seen = true;
    return others;
}

void rr_ractors_watch(void) {
    if (watching) return;
    look_for_ractors();
    kept.count = 0;
}

bool rr_ractors_seen(void) {
    return any_seen;
}

static void start(VALUE options) {
    hooks_in_use = RTEST(rr_setting(options, "call_hooks"));
    sampling = rr_setting_has(options, "events", "samples");
    said = false;
    if (!look_for_ractors()) return;
    rr_usage_see_ractor();
    declare_untraced();
}

static void stop(void) {
    kept.count = 0;
}

const rr_source rr_source_ractors = {.start = start, .stop = stop};
