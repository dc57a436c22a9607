/* Writes a call or a return. All that is unusual sits behind one check. */
#ifndef RR_CAPTURE_CALL_WRITER_H
#define RR_CAPTURE_CALL_WRITER_H

#include "capture/call_ring.h"

/* Switches context, waits for room or counts a drop, and stores. Does nothing when not recording. In another
 * Ractor, an ENTER or LEAVE goes to the side ring instead. Needs the GVL and may allocate. */
void rr_calls_put_slowly(const void *owner, uint64_t word);

RR_INLINE void rr_calls_put(const void *owner, uint64_t word) {
    if (RR_LIKELY(rr_calls_ready(owner)))
        rr_calls_store(word);
    else
        rr_calls_put_slowly(owner, word);
}

/* `handler` is told whenever another thread than before begins to make calls. It may run Ruby code. */
void rr_calls_on_turn(void (*handler)(uint32_t thread));

#endif
