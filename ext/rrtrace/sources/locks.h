#ifndef RR_SOURCES_LOCKS_H
#define RR_SOURCES_LOCKS_H

#include <ruby.h>

#include "base/buffer.h"

/* Appends a lock's identity, such as "Monitor 0x5581c0de2f10". For a Monitor, `mutex` is the one inside it.
 */
void rr_label_lock(rr_buffer *out, const char *sort, VALUE mutex);

#endif
