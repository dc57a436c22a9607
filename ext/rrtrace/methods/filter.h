/* The `only` and `except` options. */
#ifndef RR_METHODS_FILTER_H
#define RR_METHODS_FILTER_H

#include <ruby.h>
#include <stdbool.h>

/* Both are arrays of globs. Relative paths and globs are taken from `directory`. */
void rr_filter_set(VALUE only, VALUE except, VALUE directory);

/* Whether `path` is one of rrtrace's Ruby files. */
bool rr_filter_is_own(const char *path);

/* Whether `label` names one of the extension's methods. */
bool rr_filter_is_own_method(const char *label);

/* Whether calls defined at `path` are recorded. A C method's path is "", which no glob matches. rrtrace's
 * own files are never kept. */
bool rr_filter_keeps(const char *path);

/* Once, when the extension loads. */
void rr_filter_define(VALUE native);

#endif
