#include "capture/context.h"

#include "capture/call_ring.h"
#include "capture/emit_native.h"

static ID hidden; /* without an "@", an instance variable cannot be seen from Ruby */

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
        *fiber = (rr_fiber){.context = rr_context_new_fiber(), .untraced = fiber->untraced};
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

void rr_context_define(VALUE native) {
    hidden = rb_intern("rrtrace");
    rb_define_singleton_method(native, "untraced", native_untraced, 0);
}
