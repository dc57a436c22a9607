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
#include "export/export.h"
#include "save/background.h"
#include "vm/errors.h"
#include "vm/waits.h"

/* What Ruby holds, as a string of bytes. One from an earlier epoch means the start of this one. */
typedef struct {
    rr_flight_moment start;
    uint64_t epoch;
} flight_position;

static VALUE reset(VALUE self) {
    (void)self;
    if (!rr_rings_current()) return Qnil;
    rr_fiber *fiber = rr_context_fiber();
    const rr_region *region = rr_rings_current();
    if (region) fiber->reset_point = rr_rings_moment(region, fiber->context);
    return Qnil;
}

static VALUE packed(rr_flight_moment start) {
    flight_position bytes = {start, rr_epoch};
    return rb_str_new((const char *)&bytes, sizeof bytes);
}

static VALUE current_position(VALUE self) {
    (void)self;
    if (!rr_rings_current()) return packed((rr_flight_moment){0});
    rr_context who = rr_context_ruby();
    const rr_region *region = rr_rings_current();
    return packed(region ? rr_rings_moment(region, who) : (rr_flight_moment){0});
}

static VALUE reset_point(VALUE self) {
    (void)self;
    return packed(rr_rings_current() ? rr_context_fiber()->reset_point : (rr_flight_moment){0});
}

static rr_flight_moment unpacked(VALUE bytes) {
    flight_position from = {0};
    if (RB_TYPE_P(bytes, T_STRING) && RSTRING_LEN(bytes) == sizeof from)
        memcpy(&from, RSTRING_PTR(bytes), sizeof from);
    return from.epoch == rr_epoch ? from.start : (rr_flight_moment){0};
}

/* Owns all that it needs, and holds no Ruby object. */
typedef struct {
    rr_save_plan plan;
    bool saved;
    rr_error error;
} saving;

static void *write_file(void *data) {
    saving *job = data;
    job->saved = rr_save(&job->plan, &job->error);
    return NULL;
}

/* An interrupt is taken before the job or after it. */
static VALUE write_without_gvl(VALUE job) {
    rb_thread_call_without_gvl(write_file, (void *)job, NULL, NULL);
    return Qnil;
}

static VALUE free_job(VALUE data) {
    const saving *job = (saving *)data;
    if (job->plan.flight) rr_flight_free(job->plan.flight);
    free((void *)job->plan.path);
    return Qnil;
}

/* `from` is a position, or nil for the whole buffer, and `max_bytes` is nil for a folder with no cap. Returns
 * nil, or why the file was not saved, or without `wait` why it will not be. */
static VALUE save(VALUE self, VALUE path, VALUE from, VALUE max_bytes, VALUE wait) {
    (void)self;
    saving job = {.error = {"the flight recorder is not running"}, .plan.capped = !NIL_P(max_bytes)};
    if (job.plan.capped) job.plan.max_bytes = (uint64_t)RR_MIN(NUM2DBL(max_bytes), 0x1p63);
    job.plan.path = strdup(StringValueCStr(path));
    if (!job.plan.path) return rb_utf8_str_new_cstr(strerror(ENOMEM));
    const rr_region *region = rr_rings_held();
    if (region && rr_rings_recorder)
        job.plan.flight = rr_flight_new(rr_rings_recorder, unpacked(from),
                                        rr_rings_moment(region, (rr_context){0}), &job.error);
    if (job.plan.flight && RTEST(wait))
        rb_ensure(write_without_gvl, (VALUE)&job, free_job, (VALUE)&job);
    else if (job.plan.flight && rr_save_in_background(&job.plan, &job.error))
        return Qnil;
    else
        free_job((VALUE)&job);
    return job.saved ? Qnil : rb_utf8_str_new_cstr(job.error.message);
}

static VALUE finish_saves(VALUE self) {
    while (rr_background_saves_pending()) rr_vm_sleep(RR_MS);
    return self;
}

/* Whether the ending of `path` stands for another tool's format. */
static VALUE is_export(VALUE self, VALUE path) {
    (void)self;
    rr_export_format format;
    return rr_export_format_for(StringValueCStr(path), &format) ? Qtrue : Qfalse;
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
    rr_before_vanishing = rr_background_saves_await;
    rb_define_singleton_method(rb_define_module("Rrtrace"), "reset", reset, 0);
    rb_define_singleton_method(native, "position", current_position, 0);
    rb_define_singleton_method(native, "reset_point", reset_point, 0);
    rb_define_singleton_method(native, "save", save, 4);
    rb_define_singleton_method(native, "finish_saves", finish_saves, 0);
    rb_define_singleton_method(native, "export?", is_export, 1);
    rb_define_singleton_method(native, "share", share, 1);
    rb_define_singleton_method(native, "unshare", unshare_rings, 0);
}
