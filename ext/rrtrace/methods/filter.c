#include "methods/filter.h"

#include "base/glob.h"
#include "base/memory.h"
#include "methods/method_cache.h"
#include "vm/labels.h"

typedef RR_ARRAY(char *) globs;

static globs kept, left_out;
static char *base, *home; /* `home` is rrtrace's lib/rrtrace */

static char *text_of(VALUE string) {
    rr_buffer text = {0};
    rr_label_string(&text, string);
    return (char *)rr_buffer_terminated(&text);
}

static void set_globs(globs *list, VALUE strings) {
    while (list->count) free(list->items[--list->count]);
    for (long at = 0; at < RARRAY_LEN(strings); at++) *RR_PUSH(*list) = text_of(RARRAY_AREF(strings, at));
}

void rr_filter_set(VALUE only, VALUE except, VALUE directory) {
    Check_Type(only, T_ARRAY);
    Check_Type(except, T_ARRAY);
    set_globs(&kept, only);
    set_globs(&left_out, except);
    free(base);
    base = text_of(directory);
    rr_method_cache_clear();
}

/* What follows `prefix` in `text`, or NULL. */
static const char *after(const char *text, const char *prefix) {
    size_t size = strlen(prefix);
    return strncmp(text, prefix, size) == 0 ? text + size : NULL;
}

static bool any_matches(const globs *list, const char *path) {
    for (size_t at = 0; at < list->count; at++)
        if (rr_glob_match_file(list->items[at], path, base)) return true;
    return false;
}

bool rr_filter_is_own(const char *path) {
    const char *rest = home ? after(path, home) : NULL;
    return rest && (rest[0] == '/' || strcmp(rest, ".rb") == 0);
}

bool rr_filter_is_own_method(const char *label) {
    return strncmp(label, "Rrtrace.", 8) == 0 || strncmp(label, "Rrtrace::", 9) == 0;
}

bool rr_filter_keeps(const char *path) {
    if (rr_filter_is_own(path)) return false;
    return (kept.count == 0 || any_matches(&kept, path)) && !any_matches(&left_out, path);
}

static VALUE set_home(VALUE self, VALUE path) {
    free(home);
    home = text_of(path);
    return self;
}

void rr_filter_define(VALUE native) {
    rb_define_singleton_method(native, "home=", set_home, 1);
}
