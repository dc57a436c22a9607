#include "capture/stall.h"

#include "capture/collector_link.h"
#include "capture/names.h"
#include "capture/numbering.h"
#include "capture/rings.h"
#include "wire/side_ring.h"

bool rr_stall_until(const rr_region *region, bool (*attempt)(const rr_region *region, void *context),
                    void *context) {
    if (rr_link_given_up(region) && region->header->collector != RR_COLLECTOR_LEFT) return false;
    rr_context who = rr_context_native();
    rr_message span = {.ticks = rr_clock_ticks(region->header->clock),
                       .type = RR_RECORD_ENTER,
                       .thread = who.thread,
                       .fiber = who.fiber,
                       .name = rr_name_intern(RR_KIND_STALL, rr_bytes_of("waiting for rrtrace's collector"),
                                              (rr_bytes){0}, 0)};
    bool entered = rr_side_put(region, &span);
    bool room = false;
    for (int64_t since = 0; !room && rr_rings_wait(region, &since);) room = attempt(region, context);
    /* If the side ring was the full one, it can take the span's start only now. */
    if (entered || rr_side_put(region, &span)) {
        span.type = RR_RECORD_LEAVE;
        span.ticks = rr_clock_ticks(region->header->clock);
        rr_side_put(region, &span);
    }
    return room;
}
