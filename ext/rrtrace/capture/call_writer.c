#include "capture/call_writer.h"

#include "capture/context.h"
#include "capture/emit.h"
#include "capture/rings.h"
#include "capture/stall.h"
#include "platform/shared_memory.h"

enum { PREFAULTED = 16 << 10 };

static void (*on_turn)(uint32_t thread);

void rr_calls_on_turn(void (*handler)(uint32_t thread)) {
    on_turn = handler;
}

/* The limit moves a block at a time, so the collector's cache line is seldom touched. */
static bool claim_block(const rr_region *region, void *unused) {
    (void)unused;
    uint64_t end = (rr_calls.head / RR_CALL_BLOCK + 1) * RR_CALL_BLOCK;
    rr_recorder *recorder = rr_rings_recorder;
    if (recorder) {
        rr_recorder_make_room(recorder, 0, rr_clock_ticks(rr_calls.clock), true);
        atomic_thread_fence(memory_order_release); /* for rr_region_oldest_call */
    } else if (end >
               atomic_load_explicit(&region->header->call_tail, memory_order_acquire) + region->sizes.calls) {
        return false;
    }
    rr_calls.limit = end;
    /* On the first lap, one system call saves 64 page faults. The collector has mostly had the pages made by
     * then. */
    if (rr_calls.head && rr_calls.head % PREFAULTED == 0 && rr_calls.head + PREFAULTED <= region->sizes.calls)
        rr_shared_prefault(region->calls + rr_calls.head, PREFAULTED * sizeof(rr_record));
    rr_calls.base =
        (uintptr_t)region->calls - (rr_calls.head - rr_calls.head % region->sizes.calls) * sizeof(rr_record);
    rr_calls.announced = (rr_context){0};
    return true;
}

/* Writes the records that must precede a call, and leaves room for it. */
static bool prepare(const rr_region *region, rr_context who) {
    for (;;) {
        if (rr_calls.head == rr_calls.limit && !claim_block(region, NULL) &&
            !rr_stall_until(region, claim_block, NULL))
            return false;
        if (rr_calls.announced.thread != who.thread || rr_calls.announced.fiber != who.fiber) {
            rr_calls.announced = who;
            rr_calls_store_record((rr_record){who.thread, rr_record_word(RR_RECORD_CONTEXT, 0, who.fiber)});
        } else if (rr_calls.dropping) {
            rr_calls.dropping = false;
            rr_calls_store(region->header->calls_dropped << 8 | RR_RECORD_GAP);
        } else {
            return true;
        }
    }
}

void rr_calls_put_slowly(const void *owner, uint64_t word) {
    if (!rr_rings_current()) return;
    if (!rr_in_main_ractor()) {
        rr_record_type type = (uint8_t)word;
        if (type == RR_RECORD_ENTER || type == RR_RECORD_LEAVE) rr_emit(type, (uint32_t)(word >> 32), NULL);
        return;
    }
    rr_context who = rr_calls.announced;
    if (atomic_load_explicit(&rr_calls.owner, memory_order_relaxed) != owner || !who.thread) {
        const rr_fiber *fiber = rr_context_fiber();
        if (fiber->untraced) return;
        who = fiber->context;
        if (on_turn) on_turn(who.thread);
    }
    const rr_region *region = rr_rings_current();
    if (!region) return;
    if (prepare(region, who)) {
        atomic_store_explicit(&rr_calls.owner, owner, memory_order_relaxed);
        rr_calls_store(word);
    } else if (rr_is_recording()) {
        rr_calls.dropping = true;
        region->header->calls_dropped++;
    }
}
