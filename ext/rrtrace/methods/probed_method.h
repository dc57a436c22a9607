/* Which method a probe is in. One `def` can define methods on many modules, and cached code can hold no id of
 * this process, so a name is found at the first call and kept under the VM's method entry. */
#ifndef RR_METHODS_PROBED_METHOD_H
#define RR_METHODS_PROBED_METHOD_H

#include <stdbool.h>

#include "methods/methods.h"

/* The probes' qualifier in the method cache, which is cleared between sessions and so holds no other. */
enum { RR_PROBED = 0 };

/* The entry of the method that called the current C function, or nil. */
VALUE rr_calling_method(void);

/* In any Ractor. May allocate. */
rr_method rr_probed_method(VALUE entry);

void rr_probed_methods_init(void);

#endif
