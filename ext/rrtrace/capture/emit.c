#include "capture/emit.h"

#include "capture/call_writer.h"
#include "capture/context.h"
#include "capture/rings.h"
#include "capture/stall.h"
#include "wire/side_ring.h"

atomic_bool rr_recording;
uint32_t rr_epoch;

static bool has_room(const rr_region *region, void *message) {
    const rr_region_header *header = region->header;
    uint64_t needed =
        rr_message_records(((const rr_message *)message)->details.size) + region->sizes.side / 8;
    return header->collector == RR_COLLECTOR_NONE ||
           header->side_head + needed <= header->side_tail + region->sizes.side;
}

static void put(const rr_region *region, rr_message *message) {
    message->ticks = rr_clock_ticks(rr_calls.clock);
    if (!rr_side_put(region, message))
        region->header->side_dropped += rr_message_records(message->details.size);
    rr_rings_release();
}

static rr_message message_of(rr_context who, rr_record_type type, uint32_t name, const rr_details *details) {
    rr_message message = {.type = type, .name = name, .thread = who.thread, .fiber = who.fiber};
    if (details) message.details = (rr_bytes){details->data, RR_MIN(details->size, RR_MAX_DETAILS)};
    return message;
}

/* It waits while an eighth of the ring is still free, which leaves room for those who cannot wait. */
void rr_emit(rr_record_type type, uint32_t name, const rr_details *details) {
    if (!rr_rings_current()) return;
    rr_message message = message_of(rr_context_ruby(), type, name, details);
    const rr_region *region = rr_rings_acquire();
    if (!region) return;
    if (RR_UNLIKELY(!has_room(region, &message))) rr_stall_until(region, has_room, &message);
    put(region, &message);
}

void rr_emit_native(rr_record_type type, uint32_t name, const rr_details *details) {
    const rr_region *region = rr_rings_acquire();
    if (!region) return;
    rr_message message = message_of(rr_context_native(), type, name, details);
    put(region, &message);
}

void rr_emit_about(uint32_t thread, uint32_t fiber, rr_record_type type, uint32_t name) {
    const rr_region *region = rr_rings_acquire();
    if (region) put(region, &(rr_message){.type = type, .name = name, .thread = thread, .fiber = fiber});
}
