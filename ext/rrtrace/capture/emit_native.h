/* Writes a message into the side ring from wherever rr_emit (capture/emit.h) may not be called. */
#ifndef RR_CAPTURE_EMIT_NATIVE_H
#define RR_CAPTURE_EMIT_NATIVE_H

#include "state.h"
#include "wire/details.h"
#include "wire/side_ring.h"

/* For any thread at any time: without the GVL, inside the GC, in a signal handler. It takes no lock, never
 * waits, keeps errno, and counts what it has to drop. */
void rr_emit_native(rr_record_type type, uint32_t name, const rr_details *details);

/* Like rr_emit_native, about a thread or fiber that need not be the caller's. */
void rr_emit_about(uint32_t thread, uint32_t fiber, rr_record_type type, uint32_t name);

/* For capture/emit.c. The second takes a region from rr_rings_acquire, and releases it. */
RR_INLINE rr_message rr_message_of(rr_context who, rr_record_type type, uint32_t name,
                                   const rr_details *details) {
    rr_message message = {.type = type, .name = name, .thread = who.thread, .fiber = who.fiber};
    if (details) message.details = (rr_bytes){details->data, RR_MIN(details->size, RR_MAX_DETAILS)};
    return message;
}

void rr_emit_message(const rr_region *region, rr_message *message);

/* Has the flight recorder digest what the message will overwrite. The region must have been acquired. */
void rr_emit_make_room(const rr_message *message, bool may_wait);

#endif
