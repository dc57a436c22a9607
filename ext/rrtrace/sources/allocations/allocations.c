/* The VM's hook sees an object that is only half made, so a GC there would crash. It therefore makes no
 * object and uses none of Ruby's memory. It reads the stack, and leaves the class and the size to a job. */
#include "sources/allocations/allocations.h"

#include <math.h>

#include "base/random.h"
#include "capture/context.h"
#include "capture/names.h"
#include "capture/rings.h"
#include "methods/method_cache.h"
#include "methods/whole_stack.h"
#include "sources/allocations/followed.h"
#include "sources/source.h"
#include "vm/errors.h"
#include "vm/heap.h"
#include "vm/labels.h"

typedef struct {
    VALUE object; /* kept alive until the job has run */
    uint32_t epoch, place;
    size_t stack_start, stack_size;
} new_object;

static RR_ARRAY(new_object) waiting;
static rr_buffer waiting_stacks;

static bool hooked, settling;
static uint32_t interval;
static uint64_t countdown, random_state;

/* As if each allocation were picked by the throw of a die, so that no loop can run in step with it. */
static uint64_t next_gap(void) {
    if (interval == 1) return 1;
    double uniform = (double)(rr_random_below(&random_state, 1ULL << 53) + 1) * 0x1p-53;
    return 1 + (uint64_t)(log(uniform) / log1p(-1.0 / interval));
}

/* These four may be made without a class, and be given one when it is ready. */
static bool may_be_the_programs(VALUE object) {
    enum ruby_value_type type = RB_BUILTIN_TYPE(object);
    if (type == T_IMEMO || type == T_ICLASS) return false;
    return RBASIC_CLASS(object) || type == T_STRING || type == T_ARRAY || type == T_HASH || type == T_CLASS;
}

/* The class's name, at the path and line of `place`. No frame has a class as its key in the cache. */
static uint32_t name_of(VALUE object, uint32_t place) {
    static rr_buffer label;
    VALUE class = RBASIC_CLASS(object)          ? rb_obj_class(object)
                  : RB_TYPE_P(object, T_STRING) ? rb_cString
                  : RB_TYPE_P(object, T_ARRAY)  ? rb_cArray
                  : RB_TYPE_P(object, T_HASH)   ? rb_cHash
                                                : rb_cClass;
    const rr_method *cached = rr_frame_cache_find(class, place);
    if (cached) return cached->name;
    label.size = 0;
    bool final = rr_label_module(&label, class);
    uint32_t name = rr_name_intern_at(RR_KIND_ALLOCATION, rr_buffer_bytes(&label), place);
    if (final) rr_frame_cache_add(class, place, class, (rr_method){.name = name});
    return name;
}

static void settle(void) {
    if (settling) return;
    bool recording = rr_rings_current();
    if (recording) rr_context_ruby(); /* it may allocate, which nothing after it does */
    settling = true;
    for (size_t at = 0; recording && at < waiting.count; at++) {
        new_object made = waiting.items[at];
        if (made.epoch == rr_epoch && may_be_the_programs(made.object))
            rr_followed_add(made.object, name_of(made.object, made.place),
                            (rr_bytes){waiting_stacks.data + made.stack_start, made.stack_size});
    }
    waiting.count = waiting_stacks.size = 0;
    settling = false;
}

static void run_job(void *unused) {
    (void)unused;
    if (!hooked || !rr_in_main_ractor()) return;
    settle();
    rr_followed_report();
}

static rr_vm_job job = {.run = run_job};

/* A C method can make millions of objects before the job runs, and they share one stack. */
static size_t keep_stack(rr_bytes frames) {
    const new_object *last = waiting.count ? &waiting.items[waiting.count - 1] : NULL;
    if (last && rr_bytes_equal((rr_bytes){waiting_stacks.data + last->stack_start, last->stack_size}, frames))
        return last->stack_start;
    rr_buffer_reserve(&waiting_stacks, frames.size);
    rr_buffer_append(&waiting_stacks, frames.data, frames.size);
    return waiting_stacks.size - frames.size;
}

static RR_NOINLINE void pick(rb_trace_arg_t *event) {
    countdown = next_gap();
    VALUE object = rb_tracearg_object(event);
    if (settling || !rr_is_recording() || !may_be_the_programs(object)) return;
    rr_whole_stack stack;
    uint32_t place;
    if (!rr_whole_stack_allocating(rr_vm_stack_of(event), &stack, &place)) return;
    size_t start = keep_stack(stack.frames);
    *RR_PUSH(waiting) = (new_object){object, rr_epoch, place, start, stack.frames.size};
    rr_vm_job_request(&job);
}

static void on_allocation(VALUE data, rb_trace_arg_t *event) {
    (void)data;
    if (RR_UNLIKELY(--countdown == 0)) pick(event);
}

static void mark_waiting(void *unused) {
    (void)unused;
    for (size_t at = 0; at < waiting.count; at++) rb_gc_mark(waiting.items[at].object);
}

static void shuffle(void) {
    random_state = (uint64_t)rr_clock_monotonic_ns() * 0x9e3779b97f4a7c15U;
    countdown = next_gap();
}

static void stop(void) {
    if (!hooked) return;
    rr_vm_remove_hook(on_allocation);
    settle();
    hooked = false;
    rr_followed_stop();
    free(waiting.items);
    memset(&waiting, 0, sizeof waiting);
    rr_buffer_free(&waiting_stacks);
}

static const char *refusal(void) {
    const char *reason = rr_vm_allocations_refusal();
    if (reason) return reason;
    if (hooked) return "they are being recorded already";
    if (rr_vm_ractor_count() > 1 && !rr_vm_allocations_bear_ractors())
        return "a Ractor is running, and this Ruby's hook on allocations can then crash";
    return rr_vm_job_prepare(&job) ? NULL : "the VM has no room for another postponed job";
}

static void stop_following(void) {
    rr_followed_stop();
    rr_add_note(
        "ractor_allocations",
        "Only the main Ractor's allocations are recorded. What is still alive is known only up to the "
        "start of another Ractor.");
}

static void begin(VALUE wanted_interval) {
    static const rb_data_type_t keeper = {"rrtrace new objects", {.dmark = mark_waiting}, .flags = 0};
    const char *reason = refusal();
    if (reason) {
        rr_error error;
        rr_fail(&error, "allocations cannot be recorded: %s", reason);
        rr_raise(&error);
    }
    if (!interval) rr_vm_watch_gc(&keeper);
    interval = NUM2UINT(wanted_interval);
    shuffle();
    rr_followed_start(interval, &job);
    if (rr_vm_ractor_count() > 1) stop_following();
    hooked = true;
    rr_vm_add_hook(on_allocation, RUBY_INTERNAL_EVENT_NEWOBJ);
}

/* Another Ractor's GC would free objects unseen. */
void rr_allocations_before_ractor(void) {
    static const char ENDED[] =
        "Allocations were recorded only until a Ractor started, since this Ruby's hook "
        "on them can then crash.";
    if (!hooked) return;
    settle();
    rr_followed_census(false);
    if (rr_vm_allocations_bear_ractors()) {
        stop_following();
        return;
    }
    stop();
    rr_add_note("allocations_ended", ENDED);
    rr_say(ENDED);
}

static void start(VALUE options) {
    if (rr_setting_has(options, "events", "allocations")) begin(rr_setting(options, "allocation_interval"));
}

static void forked(void) {
    if (!hooked) return;
    shuffle();
    rr_followed_forget();
}

static VALUE census(VALUE self, VALUE collect) {
    if (!hooked) return self;
    settle();
    rr_followed_census(RTEST(collect));
    return self;
}

static VALUE census_at_exit(VALUE self) {
    if (!hooked) return self;
    settle();
    rr_followed_at_exit();
    return self;
}

/* For `rrtrace attach`, in a trace that is running without them. */
static VALUE start_allocations(VALUE self, VALUE wanted_interval) {
    begin(wanted_interval);
    return self;
}

static VALUE stop_allocations(VALUE self) {
    stop();
    return self;
}

static void define(VALUE native) {
    rb_define_singleton_method(native, "census", census, 1);
    rb_define_singleton_method(native, "census_at_exit", census_at_exit, 0);
    rb_define_singleton_method(native, "start_allocations", start_allocations, 1);
    rb_define_singleton_method(native, "stop_allocations", stop_allocations, 0);
}

const rr_source rr_source_allocations = {.define = define, .start = start, .stop = stop, .forked = forked};
