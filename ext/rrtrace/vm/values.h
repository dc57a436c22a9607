/* Ruby's values and exception messages as short text. `inspect` and `message` may be anybody's code, so these
 * read the objects themselves. They need the GVL and may allocate. */
#ifndef RR_VM_VALUES_H
#define RR_VM_VALUES_H

#include <ruby.h>

#include "wire/details.h"

/* In bytes. Longer text is cut and ends in an ellipsis. */
enum { RR_VALUE_MOST = 200, RR_MESSAGE_MOST = 1000 };

void rr_details_value(rr_details *details, const char *label, VALUE value);

/* The message that the exception was made with. */
void rr_details_message(rr_details *details, const char *label, VALUE exception);

#endif
