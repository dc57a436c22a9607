/* Which method a probe is in. One `def` can define methods on many modules, and cached code can hold no id of
 * this process, so a name is found at the first call and kept under the VM's method entry. */
#ifndef RR_METHODS_PROBED_METHOD_H
#define RR_METHODS_PROBED_METHOD_H

#include <stdbool.h>

#include "methods/methods.h"

/* The probes' qualifier in the method cache, which is cleared between sessions and so holds no other. */
enum { RR_PROBED = 0 };

/* The method that called the current C function, in the main Ractor. `guess` may be anything, and `*guessed`
 * tells whether it is that method's entry. May allocate. */
rr_method rr_probed_method(VALUE guess, bool *guessed);

/* The same for any other Ractor. */
rr_method rr_probed_method_elsewhere(void);

void rr_probed_methods_init(void);

#endif
