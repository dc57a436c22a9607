#include "trace/flight/recorder.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    MARGIN_SHARE = 8,
    SIDE_STEP = 512,
    /* To make room in one ring, the digest may have to go through all of the other. At this pace it is done
     * before the margin is used up. */
    LEAST_BATCH = 8 << 10,
    BATCH_PER_RECORD = 64,
};

/* Waits for the digest are counted in naps, since the clock also runs while the whole process is stopped. A
 * holder that outlasts them has been stopped alone, or jumped out of, and the program must go on. */
enum { WRITER_NAPS = 400, SAVE_NAPS = 20000 };
static const int64_t NAP = RR_MS / 20;

static void publish(rr_recorder *recorder) {
    rr_place place = recorder->digest->place;
    uint64_t size = recorder->region.sizes.side, margin = size / MARGIN_SHARE;
    uint64_t head = atomic_load_explicit(&recorder->region.header->side_head, memory_order_relaxed);
    atomic_store_explicit(&recorder->calls_taken, place.calls, memory_order_relaxed);
    atomic_store_explicit(&recorder->side_taken, place.side, memory_order_relaxed);
    /* It looks in before the ring first wraps too, so that it never meets a long log all at once. */
    atomic_store_explicit(&recorder->side_due, RR_MIN(place.side + size - margin, head + margin),
                          memory_order_relaxed);
}

static rr_recorder *create(const rr_region *region, rr_shared memory, rr_digest *digest) {
    rr_recorder *recorder = digest ? rr_pool_take(&digest->pool, sizeof *recorder) : NULL;
    if (!recorder) {
        rr_digest_free(digest);
        return NULL;
    }
    *recorder = (rr_recorder){*region, .holders = 1, .pid = getpid(), .digest = digest, .memory = memory};
    publish(recorder);
    return recorder;
}

rr_recorder *rr_recorder_new(const rr_region *region, rr_shared memory) {
    return create(region, memory, rr_digest_new(region));
}

rr_recorder *rr_recorder_hold(rr_recorder *recorder) {
    recorder->holders++;
    return recorder;
}

void rr_recorder_release(rr_recorder *recorder) {
    while (recorder && --recorder->holders == 0) {
        rr_recorder *original = recorder->original;
        rr_shared_unmap(&recorder->memory);
        rr_digest_free(recorder->digest);
        recorder = original;
    }
}

/* A thread that had the digest at the fork may have left it half changed. */
void rr_recorder_abandon(rr_recorder *recorder) {
    rr_shared_unmap(&recorder->memory);
    if (!recorder->busy) rr_recorder_release(recorder);
}

static bool try_lock(rr_recorder *recorder) {
    return !atomic_exchange_explicit(&recorder->busy, true, memory_order_acquire);
}

static bool lock(rr_recorder *recorder) {
    for (int naps = 0; naps < SAVE_NAPS; naps++, rr_clock_sleep(NAP))
        if (try_lock(recorder)) return true;
    errno = EBUSY;
    return false;
}

static void unlock(rr_recorder *recorder) {
    atomic_store_explicit(&recorder->busy, false, memory_order_release);
}

/* Ruby answers an overflow of the machine's stack by jumping out of whatever was running. This makes that
 * happen before the digest is taken. */
static RR_NOINLINE void touch_stack(void) {
    volatile char room[2 << 10];
    room[0] = 0;
    (void)room;
}

static uint64_t beyond(uint64_t position, uint64_t size) {
    return position > size ? position - size : 0;
}

/* How far the digest must have come if the writers are to have their records, and `spare` more. */
static rr_place needed(const rr_region *region, uint64_t side_records, rr_place spare) {
    uint64_t call_head = atomic_load_explicit(&region->header->call_head, memory_order_relaxed);
    uint64_t side_head = atomic_load_explicit(&region->header->side_head, memory_order_relaxed);
    uint64_t claimed = (call_head / RR_CALL_BLOCK + 2) * RR_CALL_BLOCK;
    return (rr_place){beyond(claimed + spare.calls, region->sizes.calls),
                      beyond(side_head + side_records + spare.side, region->sizes.side)};
}

/* Whether the writers are about to overtake the digest, and have not yet. */
static bool is_last_chance(const rr_recorder *recorder, uint64_t side_records) {
    const rr_region *region = &recorder->region;
    rr_place least = needed(region, side_records, (rr_place){0, region->sizes.side / MARGIN_SHARE / 2});
    uint64_t calls = atomic_load_explicit(&recorder->calls_taken, memory_order_relaxed);
    uint64_t side = atomic_load_explicit(&recorder->side_taken, memory_order_relaxed);
    return side_records ? side < least.side && side >= rr_side_oldest(region)
                        : calls < least.calls && calls >= rr_region_oldest_call(region);
}

/* The digest's holder is not waited for twice at one place. */
static bool wait_for_lock(rr_recorder *recorder, uint64_t side_records) {
    uint64_t place = recorder->calls_taken + recorder->side_taken + 1;
    for (int naps = 1; is_last_chance(recorder, side_records) && recorder->given_up_at != place; naps++) {
        rr_clock_sleep(NAP);
        if (try_lock(recorder)) return true;
        if (naps == WRITER_NAPS) recorder->given_up_at = place;
    }
    return false;
}

void rr_recorder_make_room(rr_recorder *recorder, uint64_t side_records, uint64_t now, bool may_wait) {
    const rr_region *region = &recorder->region;
    int error = errno;
    touch_stack();
    if (try_lock(recorder) || (may_wait && wait_for_lock(recorder, side_records))) {
        rr_place spare = {region->sizes.calls / MARGIN_SHARE, region->sizes.side / MARGIN_SHARE + SIDE_STEP};
        uint64_t most = LEAST_BATCH + BATCH_PER_RECORD * (side_records ? side_records : RR_CALL_BLOCK);
        rr_place goal = needed(region, side_records, spare);
        for (bool reached = false; !reached; reached |= !is_last_chance(recorder, side_records)) {
            reached = rr_digest_until(recorder->digest, region, goal, most, now);
            publish(recorder);
        }
        unlock(recorder);
    }
    errno = error;
}

static rr_digest *copy_digest(const rr_digest *digest, rr_flight_moment start, bool keeping) {
    if (rr_flight_moment_is_passed(start, digest->place))
        return rr_digest_copy(digest, rr_steady_earlier(&digest->time, rr_flight_moment_reading(start)));
    return rr_digest_copy(digest, keeping ? rr_steady_now(&digest->time) : UINT64_MAX);
}

rr_digest *rr_recorder_digest(rr_recorder *recorder, rr_flight_moment start, bool keeping) {
    if (!lock(recorder)) return NULL;
    rr_digest *copy = copy_digest(recorder->digest, start, keeping);
    unlock(recorder);
    if (!copy) errno = ENOMEM;
    return copy;
}

/* The heads are read last, so that the copy shows what other threads overwrote meanwhile. */
static void copy_rings(const rr_region *to, const rr_region *from, rr_place begin, rr_flight_moment end) {
    rr_side_copy(to, from, RR_MAX(begin.side, beyond(end.side, from->sizes.side)), end.side);
    uint64_t size = from->sizes.calls;
    for (uint64_t at = RR_MAX(begin.calls, beyond(end.calls, size)), count; at < end.calls; at += count) {
        count = RR_MIN(end.calls - at, size - at % size);
        rr_region_copy_calls(from, at, count, to->calls + at % size);
    }
    memcpy(to->header, from->header, offsetof(rr_region_header, call_head));
    memcpy(to->header->process, from->header->process, sizeof to->header->process);
    atomic_thread_fence(memory_order_acquire);
    to->header->call_head = from->header->call_head;
    to->header->side_head = from->header->side_head;
    to->header->log_size = from->header->log_size;
}

rr_recorder *rr_recorder_snapshot(rr_recorder *recorder, rr_flight_moment start, rr_flight_moment end) {
    rr_region region = recorder->region;
    rr_shared memory = {.size = rr_region_size(region.sizes) - region.sizes.log, .fd = -1, .segment = -1};
    memory.base = mmap(NULL, memory.size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory.base == MAP_FAILED) return NULL;
    region.header = memory.base;
    region.calls = (rr_record *)(region.header + 1);
    region.side = region.calls + region.sizes.calls;

    bool locked = lock(recorder);
    rr_digest *digest = locked ? copy_digest(recorder->digest, start, true) : NULL;
    if (digest) copy_rings(&region, &recorder->region, digest->place, end);
    if (locked) unlock(recorder);
    rr_recorder *snapshot = create(&region, memory, digest);
    if (snapshot)
        snapshot->original = rr_recorder_hold(recorder);
    else
        rr_shared_unmap(&memory);
    if (!snapshot) errno = locked ? ENOMEM : EBUSY;
    return snapshot;
}
