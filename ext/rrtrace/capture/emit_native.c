#include "capture/emit_native.h"

#include "capture/call_ring.h"
#include "capture/numbering.h"
#include "capture/rings.h"

void rr_emit_make_room(const rr_message *message, bool may_wait) {
    rr_recorder *recorder = atomic_load_explicit(&rr_rings_recorder, memory_order_acquire);
    uint64_t records = rr_message_records(message->details.size);
    if (recorder && RR_UNLIKELY(rr_recorder_is_due(recorder, records)))
        rr_recorder_make_room(recorder, records, rr_clock_ticks(rr_calls.clock), may_wait);
}

void rr_emit_message(const rr_region *region, rr_message *message) {
    rr_emit_make_room(message, false);
    message->ticks = rr_clock_ticks(rr_calls.clock);
    if (!rr_side_put(region, message))
        region->header->side_dropped += rr_message_records(message->details.size);
    rr_rings_release();
}

void rr_emit_native(rr_record_type type, uint32_t name, const rr_details *details) {
    const rr_region *region = rr_rings_acquire();
    if (!region) return;
    rr_message message = rr_message_of(rr_context_native(), type, name, details);
    rr_emit_message(region, &message);
}

void rr_emit_about(uint32_t thread, uint32_t fiber, rr_record_type type, uint32_t name) {
    const rr_region *region = rr_rings_acquire();
    if (region)
        rr_emit_message(region, &(rr_message){.type = type, .name = name, .thread = thread, .fiber = fiber});
}
