/* The 16-byte record that both rings hold, and what its bits mean. */
#ifndef RR_WIRE_RECORD_H
#define RR_WIRE_RECORD_H

#include <stdatomic.h>
#include <stdint.h>

/* `word` has the type in its low byte and a name id in its high half; the 24 bits between depend on the ring.
 * It is written last, and in the side ring that is what publishes the record. */
typedef struct {
    uint64_t ticks;
    uint64_t word;
} rr_record;

_Static_assert(sizeof(rr_record) == 16, "records have a fixed size");

typedef enum {
    /* In the call ring alone. CALL and RETURN carry a level: a number that grows with the depth of the VM's
     * frame, modulo 2^24. It pairs them exactly even where the VM drops one of the two. */
    RR_RECORD_CALL = 1,
    RR_RECORD_RETURN,
    RR_RECORD_CONTEXT, /* later records are from thread number `ticks`, and the fiber in place of the name */
    RR_RECORD_GAP,     /* records were dropped here; the 56 bits above the type count all so far */

    /* In either ring. A LEAVE ends the nearest open span of its name, and any above it. */
    RR_RECORD_ENTER,
    RR_RECORD_LEAVE,

    /* In the side ring alone. */
    RR_RECORD_INSTANT,
    RR_RECORD_STATE,     /* an rr_thread_state in place of the name */
    RR_RECORD_FIBER,     /* the thread switched to the message's fiber */
    RR_RECORD_FIBER_END, /* the message's fiber was collected */
    RR_RECORD_DATA,      /* this and above: 15 more bytes of the message before it */
} rr_record_type;

typedef enum {
    RR_STATE_RUNNING,
    RR_STATE_READY,
    RR_STATE_SUSPENDED,
    RR_STATE_STARTED,
    RR_STATE_EXITED
} rr_thread_state;

/* A level is even for a frame of the VM, and odd for a C call made from the frame before it. A C call's
 * RETURN may come from a frame deeper than its CALL, when an exception unwinds it.
 *
 * Between a call and the reported frame that made it stand frames that no event reports: blocks, rescue
 * clauses, evals. A CALL counts them in the high half of its type's byte, since frames that died there
 * without a return, as in a stack overflow, would otherwise be taken for its callers. */
enum { RR_LEVEL_FRAME = 2, RR_SILENT_SHIFT = 4, RR_MOST_SILENT = 15, RR_TYPE_MASK = 15 };

static inline uint64_t rr_record_word(rr_record_type type, uint32_t middle, uint32_t name) {
    return (uint64_t)name << 32 | (uint32_t)(middle << 8) | type;
}

#endif
