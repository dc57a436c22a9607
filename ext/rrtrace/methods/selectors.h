/* A session's targets, or its watches: what each asks for, and whether anything has matched it. */
#ifndef RR_METHODS_SELECTORS_H
#define RR_METHODS_SELECTORS_H

#include <ruby.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct {
    char *owner; /* a module's name, or NULL for any */
    ID name;
    bool singleton;
} rr_selector;

/* A zeroed one is empty. */
typedef struct {
    rr_selector *items;
    size_t count;
    atomic_bool *matched; /* shared with forked children, which often do all of the work */
} rr_selectors;

/* `list` holds [owner or nil, name as a Symbol, singleton] for each selector. */
void rr_selectors_set(rr_selectors *selectors, VALUE list);

/* Empties `selectors`, and gives an Array that tells for each whether it matched. */
VALUE rr_selectors_finish(rr_selectors *selectors);

/* Whether `module` or one of its ancestors is called `name`. Going by name loads no constant, and holds for a
 * class that was reloaded. */
bool rr_descends_from(VALUE module, const char *name);

/* Once, when the extension loads. */
void rr_selectors_define(VALUE native);

#endif
