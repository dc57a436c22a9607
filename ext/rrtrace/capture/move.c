#include "capture/move.h"

static void copy_part(const rr_shared *to, const rr_shared *from, const void *part, size_t size) {
    memcpy((char *)to->base + ((const char *)part - (const char *)from->base), part, size);
}

/* Only what is in use is copied, since the other pages cost nothing until they are touched. */
bool rr_move_region(const rr_region *region, rr_shared *memory, rr_error *error) {
    rr_shared fresh;
    if (!rr_shared_create(&fresh, memory->size, error)) return false;
    const rr_region_header *header = region->header;
    uint64_t calls = header->call_head, side = header->side_head;
    copy_part(&fresh, memory, header, sizeof *header);
    copy_part(&fresh, memory, region->calls, RR_MIN(calls, region->sizes.calls) * sizeof(rr_record));
    copy_part(&fresh, memory, region->side, RR_MIN(side, region->sizes.side) * sizeof(rr_record));
    copy_part(&fresh, memory, region->log, header->log_size);
    return rr_shared_replace(memory, &fresh, error);
}
