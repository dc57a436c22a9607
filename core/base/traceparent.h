/* The `traceparent` header of W3C Trace Context: https://www.w3.org/TR/trace-context/#traceparent-header */
#ifndef RR_BASE_TRACEPARENT_H
#define RR_BASE_TRACEPARENT_H

#include "base/buffer.h"

/* The version, the two ids and the flags, or no bytes if the header is to be ignored. What a later version
 * adds after them is left out, since it could be anything. */
rr_bytes rr_traceparent(rr_bytes header);

#endif
