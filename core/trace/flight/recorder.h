/* The flight recorder: rings that overwrite their oldest records, and the digest that takes each record
 * before that. The writers run the digest themselves, a few microseconds at a time, so there is no thread to
 * wake or to starve. It keeps an eighth of each ring ahead of them, which they use up while another holds it.
 */
#ifndef RR_TRACE_FLIGHT_RECORDER_H
#define RR_TRACE_FLIGHT_RECORDER_H

#include "platform/shared_memory.h"
#include "trace/flight/digest.h"

/* A moment of the recording. All zero is its start. */
typedef struct {
    uint64_t calls, side, ticks;
    uint32_t thread, fiber; /* for a save's start: whose spans from before it are left out */
} rr_flight_moment;

typedef struct rr_recorder {
    rr_region region;
    _Atomic uint64_t side_due; /* the side ring's head at which there is work again */
    _Atomic uint64_t calls_taken, side_taken;
    _Atomic uint64_t given_up_at; /* their sum, plus one, when a writer last waited in vain */
    atomic_bool busy;
    atomic_uint holders;
    int pid;
    rr_digest *digest;
    rr_shared memory;
    struct rr_recorder *original; /* of a snapshot, which uses its log */
} rr_recorder;

/* Takes over `memory`, in which the region lies, unless there is no memory and it gives NULL. */
rr_recorder *rr_recorder_new(const rr_region *region, rr_shared memory);

/* It lasts until each holder has let go. Whoever made it is the first. */
rr_recorder *rr_recorder_hold(rr_recorder *recorder);
void rr_recorder_release(rr_recorder *recorder);

/* In a forked child, in place of rr_recorder_release. It lets go of the parent's rings, whoever holds them.
 */
void rr_recorder_abandon(rr_recorder *recorder);

static inline bool rr_recorder_is_due(const rr_recorder *recorder, uint64_t side_records) {
    return atomic_load_explicit(&recorder->region.header->side_head, memory_order_relaxed) + side_records >
           atomic_load_explicit(&recorder->side_due, memory_order_relaxed);
}

/* Before a block of calls, with `side_records` of 0, and before a message if it is due. `now` is the
 * counter's reading. Any thread may call it at any time, and errno is kept. If another has the digest and no
 * room is left, it waits a moment, but only with `may_wait`, which a signal handler must not give. */
void rr_recorder_make_room(rr_recorder *recorder, uint64_t side_records, uint64_t now, bool may_wait);

/* A copy of the digest for a save from `start`. If the digest has passed that, it has the long spans and
 * samples since, and so it has with `keeping`. NULL, with errno, if there is no memory, or if another keeps
 * the digest for seconds. */
rr_digest *rr_recorder_digest(rr_recorder *recorder, rr_flight_moment start, bool keeping);

/* A recorder that stands still at `end`, with a copy of the rings. The call ring's writer must stand still
 * meanwhile. It fails as rr_recorder_digest does. */
rr_recorder *rr_recorder_snapshot(rr_recorder *recorder, rr_flight_moment start, rr_flight_moment end);

static inline bool rr_flight_moment_is_passed(rr_flight_moment moment, rr_place place) {
    return place.calls > moment.calls || place.side > moment.side;
}

static inline rr_steady_reading rr_flight_moment_reading(rr_flight_moment moment) {
    return (rr_steady_reading){moment.ticks, moment.calls + moment.side};
}

#endif
