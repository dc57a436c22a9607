#include "capture/emit.h"

#include "capture/context.h"
#include "capture/rings.h"
#include "capture/stall.h"

static bool has_room(const rr_region *region, void *message) {
    const rr_region_header *header = region->header;
    uint64_t needed =
        rr_message_records(((const rr_message *)message)->details.size) + region->sizes.side / 8;
    return header->overwrites || header->side_head + needed <= header->side_tail + region->sizes.side;
}

/* It waits while an eighth of the ring is still free, which leaves room for those who cannot wait. */
void rr_emit(rr_record_type type, uint32_t name, const rr_details *details) {
    if (!rr_rings_current()) return;
    rr_message message = rr_message_of(rr_context_ruby(), type, name, details);
    const rr_region *region = rr_rings_acquire();
    if (!region) return;
    if (RR_UNLIKELY(!has_room(region, &message))) rr_stall_until(region, has_room, &message);
    rr_emit_make_room(&message, true);
    rr_emit_message(region, &message);
}
