/* The keys, with the lines of the help that describe them. */
#ifndef RR_UI_BINDINGS_H
#define RR_UI_BINDINGS_H

#include "ui/state.h"

typedef struct {
    const char *keys, *help; /* NULL for a binding that an earlier line of the help covers */
    uint32_t key;
    rr_action action;
    int number;
} rr_binding;
extern const rr_binding rr_bindings[]; /* ends with no key and no help */

#endif
