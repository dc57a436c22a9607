/* The extension's entry point, and the list of event sources. */
#include "sources/source.h"

static rr_source *sources;

void rr_source_register(rr_source *source) {
    source->next = sources;
    sources = source;
}

void rr_sources_start(VALUE options) {
    for (rr_source *source = sources; source; source = source->next)
        if (source->start) source->start(options);
}

void rr_sources_stop(void) {
    for (rr_source *source = sources; source; source = source->next)
        if (source->stop) source->stop();
}

void rr_sources_forked(void) {
    for (rr_source *source = sources; source; source = source->next)
        if (source->forked) source->forked();
}

VALUE rr_setting(VALUE options, const char *key) {
    return rb_hash_lookup(options, ID2SYM(rb_intern(key)));
}

bool rr_setting_has(VALUE options, const char *key, const char *value) {
    VALUE setting = rr_setting(options, key);
    VALUE wanted = ID2SYM(rb_intern(value));
    if (!RB_TYPE_P(setting, T_ARRAY)) return setting == wanted;
    for (long at = 0; at < RARRAY_LEN(setting); at++)
        if (RARRAY_AREF(setting, at) == wanted) return true;
    return false;
}

void rr_raise(const rr_error *error) {
    rb_exc_raise(rb_exc_new_str(rb_path2class("Rrtrace::Error"), rb_utf8_str_new_cstr(error->message)));
}

RUBY_FUNC_EXPORTED void Init_rrtrace(void) {
    VALUE native = rb_define_module_under(rb_define_module("Rrtrace"), "Native");
    for (rr_source *source = sources; source; source = source->next)
        if (source->define) source->define(native);
}
