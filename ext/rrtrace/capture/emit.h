/* How event sources record anything but the main Ractor's plain calls: as messages in the side ring, which
 * any number of threads write at once. A message keeps its place among the calls of its thread. */
#ifndef RR_CAPTURE_EMIT_H
#define RR_CAPTURE_EMIT_H

#include "capture/emit_native.h"

/* `type` is ENTER, LEAVE or INSTANT, and `details` may be NULL. It does nothing when not recording.
 *
 * It is for Ruby threads that hold their GVL, in any Ractor. It may allocate, so not inside the GC, and
 * it may wait for room while the collector is making progress. */
void rr_emit(rr_record_type type, uint32_t name, const rr_details *details);

#endif
