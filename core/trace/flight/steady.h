/* Turns the ticks of records, taken in order, into steady ticks, which never go back. A record can be a
 * little late, and the counter can start again from 0 when the machine has been suspended. */
#ifndef RR_TRACE_FLIGHT_STEADY_H
#define RR_TRACE_FLIGHT_STEADY_H

#include <stdbool.h>
#include <stdint.h>

#include "base/compiler.h"

/* A reading of the counter, and how many records of both rings came before it. */
typedef struct {
    uint64_t ticks, position;
} rr_steady_reading;

typedef struct {
    uint64_t latest, offset; /* the steady time is their sum */
    bool fell;               /* the last reading, `fall`, was far behind */
    rr_steady_reading fall;
    struct {
        bool happened;
        rr_steady_reading first; /* after it */
        uint64_t offset;         /* before it */
    } reset;                     /* the last one */
} rr_steady;

RR_INLINE uint64_t rr_steady_now(const rr_steady *steady) {
    return steady->latest + steady->offset;
}

/* One record that is far behind may be from a writer that was held up. Two in a row mean a reset, and time
 * goes on from the last record before it. */
RR_INLINE uint64_t rr_steady_take(rr_steady *steady, rr_steady_reading reading) {
    enum { FAR_BEHIND = 1 << 28 };
    if (RR_LIKELY(reading.ticks >= steady->latest || steady->latest - reading.ticks < FAR_BEHIND)) {
        steady->latest = RR_MAX(steady->latest, reading.ticks);
        steady->fell = false;
    } else if (!steady->fell) {
        steady->fell = true;
        steady->fall = reading;
    } else {
        steady->reset.happened = true;
        steady->reset.first = steady->fall;
        steady->reset.offset = steady->offset;
        steady->offset += steady->latest - RR_MIN(steady->fall.ticks, reading.ticks);
        steady->latest = reading.ticks;
        steady->fell = false;
    }
    return rr_steady_now(steady);
}

/* For a reading that cannot have been held up. */
static inline uint64_t rr_steady_take_sure(rr_steady *steady, rr_steady_reading reading) {
    rr_steady_take(steady, reading);
    return rr_steady_take(steady, reading);
}

/* For a reading from before the last that was taken. */
static inline uint64_t rr_steady_earlier(const rr_steady *steady, rr_steady_reading reading) {
    rr_steady_reading first = steady->reset.first;
    bool before =
        steady->reset.happened && (reading.position < first.position ||
                                   (reading.position == first.position && reading.ticks > first.ticks));
    return RR_MIN(reading.ticks + (before ? steady->reset.offset : steady->offset), rr_steady_now(steady));
}

#endif
