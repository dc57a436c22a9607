#include "capture/call_ring.h"

rr_call_ring rr_calls;

void rr_calls_attach(const rr_region *region) {
    rr_calls_disown();
    rr_calls.head = rr_calls.limit = region->header->call_head;
    rr_calls.published = &region->header->call_head;
    rr_calls.clock = region->header->clock;
    rr_calls.announced = (rr_context){0};
    rr_calls.dropping = false;
}
