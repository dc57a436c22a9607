/* An event source is one file that ends in RR_SOURCE. The session starts and stops them all. */
#ifndef RR_SOURCES_SOURCE_H
#define RR_SOURCES_SOURCE_H

#include <ruby.h>
#include <stdbool.h>

#include "base/error.h"

/* Any function may be NULL. All run with the GVL, in the main Ractor. */
typedef struct rr_source {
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
    struct rr_source *next;
} rr_source;

void rr_source_register(rr_source *source);

#define RR_SOURCE(...)                                                                                       \
    __attribute__((constructor)) static void register_source(void) {                                         \
        static rr_source source = {__VA_ARGS__};                                                             \
        rr_source_register(&source);                                                                         \
    }

void rr_sources_start(VALUE options);
void rr_sources_stop(void);
void rr_sources_forked(void);

VALUE rr_setting(VALUE options, const char *key);

/* Whether the option `key` is the symbol `value`, or an array that holds it: ("events", "gc"). */
bool rr_setting_has(VALUE options, const char *key, const char *value);

/* Raises Rrtrace::Error. */
_Noreturn void rr_raise(const rr_error *error);

#endif
