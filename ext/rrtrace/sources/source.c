#include "sources/source.h"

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
