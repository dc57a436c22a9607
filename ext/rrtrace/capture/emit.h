/* How event sources record anything but the main Ractor's plain calls: as messages in the side ring, which
 * any number of threads write at once. A message keeps its place among the calls of its thread. */
#ifndef RR_CAPTURE_EMIT_H
#define RR_CAPTURE_EMIT_H

#include <stdbool.h>

#include "wire/details.h"
#include "wire/record.h"

/* Whether events are being recorded now. One load. */
extern atomic_bool rr_recording;

static inline bool rr_is_recording(void) {
    return atomic_load_explicit(&rr_recording, memory_order_relaxed);
}

/* Changes with each start and in each forked child. A span's LEAVE belongs only in the epoch of its ENTER. */
extern uint32_t rr_epoch;

/* `type` is ENTER, LEAVE or INSTANT, and `details` may be NULL. Both do nothing when not recording.
 *
 * rr_emit is for Ruby threads that hold their GVL, in any Ractor. It may allocate, so not inside the GC, and
 * it may wait for room while the collector is making progress. */
void rr_emit(rr_record_type type, uint32_t name, const rr_details *details);

/* For any thread at any time: without the GVL, inside the GC, in a signal handler. It takes no lock, never
 * waits, keeps errno, and counts what it has to drop. */
void rr_emit_native(rr_record_type type, uint32_t name, const rr_details *details);

/* Like rr_emit_native, about a thread or fiber that need not be the caller's. */
void rr_emit_about(uint32_t thread, uint32_t fiber, rr_record_type type, uint32_t name);

#endif
