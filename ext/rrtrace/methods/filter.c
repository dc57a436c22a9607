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

static const char *without_dot(const char *path) {
    while (after(path, "./")) path += 2;
    return path;
}

static bool any_matches(const globs *list, const char *path) {
    if (!path[0] || list->count == 0) return false;
    rr_buffer absolute = {0};
    rr_buffer_printf(&absolute, "%s%s%s", path[0] == '/' ? "" : base, path[0] == '/' ? "" : "/",
                     without_dot(path));
    const char *whole = rr_buffer_terminated(&absolute);
    const char *inside = after(whole, base);
    bool found = false;
    for (size_t at = 0; at < list->count && !found; at++) {
        const char *glob = without_dot(list->items[at]);
        /* A path like "<internal:kernel>" or "(eval)" names no file, and so lies in no folder. */
        if (path[0] == '<' || path[0] == '(')
            found = rr_glob_match(glob, path);
        else
            found =
                rr_glob_match(glob, whole) || (inside && inside[0] == '/' && rr_glob_match(glob, inside + 1));
    }
    rr_buffer_free(&absolute);
    return found;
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
