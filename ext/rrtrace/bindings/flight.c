/* The flight recorder's side in Ruby: reset points, saving, and sharing the rings with a collector. */
#include <errno.h>
#include <fcntl.h>
#include <ruby.h>
#include <ruby/thread.h>
#include <unistd.h>

#include "base/memory.h"
#include "bindings/bindings.h"
#include "capture/context.h"
#include "capture/emit.h"
#include "capture/rings.h"
#include "vm/errors.h"

/* What Ruby holds, as a string of bytes. One from an earlier epoch means the start of this one. */
typedef struct {
    rr_flight_start start;
    uint64_t epoch;
} position;

static rr_flight_start here(const rr_region *region, rr_context who) {
    const rr_region_header *header = region->header;
    return (rr_flight_start){header->call_head, header->side_head, rr_clock_ticks(header->clock), who.thread,
                             who.fiber};
}

static VALUE reset(VALUE self) {
    (void)self;
    if (!rr_rings_current()) return Qnil;
    rr_fiber *fiber = rr_context_fiber();
    const rr_region *region = rr_rings_current();
    if (region) fiber->reset_point = here(region, fiber->context);
    return Qnil;
}

static VALUE packed(rr_flight_start start) {
    position bytes = {start, rr_epoch};
    return rb_str_new((const char *)&bytes, sizeof bytes);
}

static VALUE current_position(VALUE self) {
    (void)self;
    if (!rr_rings_current()) return packed((rr_flight_start){0});
    rr_context who = rr_context_ruby();
    const rr_region *region = rr_rings_current();
    return packed(region ? here(region, who) : (rr_flight_start){0});
}

static VALUE reset_point(VALUE self) {
    (void)self;
    return packed(rr_rings_current() ? rr_context_fiber()->reset_point : (rr_flight_start){0});
}

static rr_flight_start unpacked(VALUE bytes) {
    position from = {0};
    if (RB_TYPE_P(bytes, T_STRING) && RSTRING_LEN(bytes) == sizeof from)
        memcpy(&from, RSTRING_PTR(bytes), sizeof from);
    return from.epoch == rr_epoch ? from.start : (rr_flight_start){0};
}

typedef struct {
    rr_flight *flight;
    uint32_t epoch;
    int fd, failure;
} saving;

static void write_copy(void *data) {
    saving *job = data;
    job->failure = rr_flight_write(job->flight, job->fd);
}

static void *encode(void *data) {
    saving *job = data;
    const rr_region *region = rr_rings_acquire();
    if (region && job->epoch == rr_epoch) rr_flight_look_back(job->flight, region);
    if (region) rr_rings_release();
    if (!rr_survive_no_memory(write_copy, job)) job->failure = ENOMEM;
    return NULL;
}

static VALUE encode_without_gvl(VALUE job) {
    rb_thread_call_without_gvl(encode, (void *)job, NULL, NULL);
    return Qnil;
}

static VALUE free_copy(VALUE job) {
    rr_flight_free(((saving *)job)->flight);
    return Qnil;
}

/* `from` is a position, or nil for the whole buffer. */
static VALUE write_trace(VALUE self, VALUE from, VALUE fd) {
    rr_error error = {"the flight recorder is not running"};
    saving job = {.fd = NUM2INT(fd)};
    const rr_region *region = rr_rings_current();
    job.epoch = rr_epoch;
    if (region) job.flight = rr_flight_copy(region, unpacked(from), &error);
    if (!job.flight) rr_raise(&error);
    rb_ensure(encode_without_gvl, (VALUE)&job, free_copy, (VALUE)&job);
    if (job.failure) rb_syserr_fail(job.failure, NULL);
    return self;
}

static VALUE share(VALUE self, VALUE address) {
    rr_error error;
    if (!rr_rings_share(StringValueCStr(address), &error)) rr_raise(&error);
    return self;
}

static VALUE unshare_rings(VALUE self) {
    rr_rings_unshare();
    return self;
}

void rr_define_flight(VALUE native) {
    rb_define_singleton_method(rb_define_module("Rrtrace"), "reset", reset, 0);
    rb_define_singleton_method(native, "position", current_position, 0);
    rb_define_singleton_method(native, "reset_point", reset_point, 0);
    rb_define_singleton_method(native, "write_trace", write_trace, 2);
    rb_define_singleton_method(native, "share", share, 1);
    rb_define_singleton_method(native, "unshare", unshare_rings, 0);
}
