#include "capture/context.h"

#include <ruby/ractor.h>

#include "capture/call_writer.h"
#include "capture/emit.h"
#include "sources/source.h"
#include "vm/vm.h"

__thread rr_context rr_native_context __attribute__((tls_model("initial-exec")));

static _Atomic uint32_t threads_numbered, fibers_numbered;
static rb_ractor_local_key_t main_ractor_key;
static ID hidden; /* without an "@", an instance variable cannot be seen from Ruby */

void rr_context_new_epoch(void) {
    rr_epoch++;
    threads_numbered = fibers_numbered = 0;
    rr_calls_disown();
}

bool rr_in_main_ractor(void) {
    return rb_ractor_local_storage_ptr(main_ractor_key) != NULL;
}

void rr_context_enter_thread(uint32_t thread) {
    rr_native_context = (rr_context){rr_epoch, thread ? thread : ++threads_numbered, 0};
    if (atomic_load_explicit(&rr_calls.owner, memory_order_relaxed) == &rr_native_context) rr_calls_disown();
}

/* Never inlined: under M:N scheduling, a caller can find itself on another native thread after a Ruby call.
 */
RR_NOINLINE rr_context rr_context_native(void) {
    if (RR_UNLIKELY(rr_native_context.epoch != rr_epoch)) rr_context_enter_thread(0);
    return rr_native_context;
}

static uint64_t tagged(uint32_t thread) {
    return (uint64_t)rr_epoch << 32 | thread;
}

static uint32_t untagged(uint64_t tag) {
    return tag >> 32 == rr_epoch ? (uint32_t)tag : 0;
}

#if RR_VM_THREAD_DATA
static rb_internal_thread_specific_key_t number_key;

uint32_t rr_context_number_of(VALUE thread) {
    uint32_t number = untagged((uintptr_t)rb_internal_thread_specific_get(thread, number_key));
    if (number) return number;
    number = ++threads_numbered;
    rb_internal_thread_specific_set(thread, number_key, (void *)(uintptr_t)tagged(number));
    return number;
}

static uint32_t current_thread(void) {
    return rr_context_number_of(rb_thread_current());
}
#else
/* Here a Ruby thread keeps to one native thread, whose own storage holds the number. */
uint32_t rr_context_number_of(VALUE thread) {
    VALUE tag = rb_attr_get(thread, hidden);
    return NIL_P(tag) ? 0 : untagged(NUM2ULL(tag));
}

/* Native threads are reused, and Ruby 3.1 has no event that says so in every Ractor. */
static uint32_t current_thread(void) {
    static __thread uint64_t taken; /* the number that a Ruby thread here has already had */
    VALUE thread = rb_thread_current();
    uint32_t number = rr_context_native().thread;
    if (rr_context_number_of(thread) == number || RB_OBJ_FROZEN(thread)) return number;
    if (taken == tagged(number)) rr_context_enter_thread(0);
    taken = tagged(rr_native_context.thread);
    rb_ivar_set(thread, hidden, ULL2NUM(taken));
    return rr_native_context.thread;
}
#endif

/* A fiber that is dropped half way never returns from its calls. Its collection is their end. */
static void fiber_collected(void *data) {
    const rr_context *context = &((rr_fiber *)data)->context;
    if (context->epoch == rr_epoch && context->fiber)
        rr_emit_about(context->thread, context->fiber, RR_RECORD_FIBER_END, 0);
    ruby_xfree(data);
}

static const rb_data_type_t fiber_type = {"rrtrace fiber",
                                          {.dfree = fiber_collected},
                                          .flags = RUBY_TYPED_FREE_IMMEDIATELY | RUBY_TYPED_WB_PROTECTED};

static rr_fiber *data_of(VALUE fiber) {
    static __thread rr_fiber frozen; /* shared by the fibers that were frozen before they first ran */
    VALUE holder = rb_attr_get(fiber, hidden);
    if (!NIL_P(holder)) return rb_check_typeddata(holder, &fiber_type);
    if (RB_OBJ_FROZEN(fiber)) return &frozen;
    holder = rb_data_typed_object_zalloc(0, sizeof(rr_fiber), &fiber_type);
    rb_ivar_set(fiber, hidden, holder);
    return rb_check_typeddata(holder, &fiber_type);
}

RR_NOINLINE rr_fiber *rr_context_fiber(void) {
    rr_fiber *fiber = data_of(rb_fiber_current());
    if (fiber->context.epoch != rr_epoch)
        *fiber = (rr_fiber){.context = {rr_epoch, current_thread(), ++fibers_numbered},
                            .untraced = fiber->untraced};
    rr_native_context = fiber->context;
    /* Only the main Ractor reports its fibers' switches, so only there does the number stay right. */
    if (!rr_in_main_ractor()) rr_native_context.fiber = 0;
    return fiber;
}

RR_NOINLINE rr_context rr_context_ruby(void) {
    rr_context known = rr_native_context;
    bool current = known.epoch == rr_epoch && known.fiber && (RR_VM_THREAD_EVENTS || rr_in_main_ractor());
    return current ? known : rr_context_fiber()->context;
}

static VALUE resume_tracing(VALUE fiber) {
    ((rr_fiber *)fiber)->untraced--;
    return Qnil;
}

VALUE rr_untraced(VALUE (*work)(VALUE), VALUE argument) {
    rr_fiber *fiber = data_of(rb_fiber_current());
    fiber->untraced++;
    rr_calls_disown();
    return rb_ensure(work, argument, resume_tracing, (VALUE)fiber);
}

static VALUE native_untraced(VALUE self) {
    (void)self;
    return rr_untraced(rb_yield, Qnil);
}

static void define(VALUE native) {
    static const struct rb_ractor_local_storage_type unowned = {0};
    hidden = rb_intern("rrtrace");
    main_ractor_key = rb_ractor_local_storage_ptr_newkey(&unowned);
    rb_ractor_local_storage_ptr_set(main_ractor_key, &main_ractor_key);
#if RR_VM_THREAD_DATA
    number_key = rb_internal_thread_specific_key_create();
#endif
    rb_define_singleton_method(native, "untraced", native_untraced, 0);
}

RR_SOURCE(.define = define)
