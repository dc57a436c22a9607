/* The words of `rrtrace why` for Rrtrace.on_save and for the end of a run of tests. Other threads run
 * meanwhile. */
#include "save/summary.h"

#include <ruby.h>
#include <ruby/thread.h>

#include "bindings/bindings.h"

typedef struct {
    void (*summarize)(rr_buffer *out, const char *path);
    char *path;
    rr_buffer text;
} summarizing;

static void *read_file(void *data) {
    summarizing *job = data;
    job->summarize(&job->text, job->path);
    return NULL;
}

static VALUE read_without_gvl(VALUE data) {
    summarizing *job = (summarizing *)data;
    rb_thread_call_without_gvl(read_file, job, NULL, NULL);
    return job->text.size ? rb_utf8_str_new((const char *)job->text.data, (long)job->text.size) : Qnil;
}

static VALUE release(VALUE data) {
    summarizing *job = (summarizing *)data;
    free(job->path);
    rr_buffer_free(&job->text);
    return Qnil;
}

/* Nil if there is nothing to say. */
static VALUE text_of(void (*summarize)(rr_buffer *, const char *), VALUE path) {
    summarizing job = {.summarize = summarize, .path = strdup(StringValueCStr(path))};
    return job.path ? rb_ensure(read_without_gvl, (VALUE)&job, release, (VALUE)&job) : Qnil;
}

static VALUE sentence(VALUE self, VALUE path) {
    (void)self;
    return text_of(rr_summary_sentence, path);
}

static VALUE suite_summary(VALUE self, VALUE path) {
    (void)self;
    return text_of(rr_summary_of_suite, path);
}

void rr_define_summary(VALUE native) {
    rb_define_singleton_method(native, "sentence", sentence, 1);
    rb_define_singleton_method(native, "suite_summary", suite_summary, 1);
}
