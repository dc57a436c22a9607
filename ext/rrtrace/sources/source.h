/* A source of events is one file or folder here that defines an rr_source. session/sources.c lists them all.
 */
#ifndef RR_SOURCES_SOURCE_H
#define RR_SOURCES_SOURCE_H

#include <ruby.h>
#include <stdbool.h>

/* Any function may be NULL. All run with the GVL, in the main Ractor. */
typedef struct {
    /* Once, when the extension loads: add methods to Rrtrace::Native, whose calls are never traced. */
    void (*define)(VALUE native);
    /* The rings are ready. `options` is Rrtrace::Options#to_h. A source that is not asked for does nothing.
     */
    void (*start)(VALUE options);
    /* Follows every `start`, even one that another source's error kept from running, while the rings are
     * still there. */
    void (*stop)(void);
    /* A forked child has been given rings of its own. Must not call Ruby code. */
    void (*forked)(void);
} rr_source;

VALUE rr_setting(VALUE options, const char *key);

/* Whether the option `key` is the symbol `value`, or an array that holds it: ("events", "gc"). */
bool rr_setting_has(VALUE options, const char *key, const char *value);

#endif
