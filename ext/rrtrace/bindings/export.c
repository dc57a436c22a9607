/* Lets Rrtrace.save write the formats of other tools. */
#include "export/export.h"

#include <errno.h>
#include <ruby.h>
#include <ruby/thread.h>

#include "bindings/bindings.h"
#include "trace/read/open.h"
#include "vm/errors.h"

typedef struct {
    rr_export_options options;
    char *path;
    int fd, failure;
    bool done;
    rr_trace *trace;
    rr_reading reading;
    rr_error error;
} conversion;

/* The number of the format that the ending of `path` stands for, or nil. */
static VALUE export_format(VALUE self, VALUE path) {
    (void)self;
    rr_export_format format;
    return rr_export_format_for(StringValueCStr(path), &format) ? INT2FIX(format) : Qnil;
}

static void convert(void *data) {
    conversion *job = data;
    job->trace = rr_trace_open(job->path, &job->error);
    if (!job->trace) return;
    job->reading = rr_reading_begin(job->trace);
    job->done = rr_export(&job->reading, &job->options, job->fd, &job->error);
    job->failure = errno;
}

static void *try_to_convert(void *job) {
    if (!rr_survive_no_memory(convert, job)) ((conversion *)job)->failure = ENOMEM;
    return NULL;
}

static VALUE convert_without_gvl(VALUE data) {
    conversion *job = (conversion *)data;
    rb_thread_call_without_gvl(try_to_convert, job, NULL, NULL);
    if (job->failure) rb_syserr_fail(job->failure, NULL);
    if (!job->done) rr_raise(&job->error);
    VALUE warnings = rb_ary_new();
    for (size_t at = 0; at < job->reading.warnings.count; at++)
        rb_ary_push(warnings, rb_utf8_str_new_cstr(job->reading.warnings.items[at]));
    return warnings;
}

static VALUE release(VALUE data) {
    conversion *job = (conversion *)data;
    rr_reading_end(&job->reading);
    if (job->trace) rr_trace_close(job->trace);
    free(job->path);
    return Qnil;
}

/* Writes the trace at `path` to `fd`, and returns what the user should know about the result. */
static VALUE export_trace(VALUE self, VALUE path, VALUE format, VALUE fd) {
    (void)self;
    conversion job = {.options.format = NUM2UINT(format), .fd = NUM2INT(fd)};
    if (job.options.format >= RR_EXPORT_FORMATS) rb_raise(rb_eArgError, "unknown export format");
    const char *text = StringValueCStr(path);
    job.path = rr_copy(text, strlen(text)); /* another thread's GC may move the string */
    return rb_ensure(convert_without_gvl, (VALUE)&job, release, (VALUE)&job);
}

void rr_define_export(VALUE native) {
    rb_define_singleton_method(native, "export_format", export_format, 1);
    rb_define_singleton_method(native, "export", export_trace, 3);
}
