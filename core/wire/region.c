#include "wire/region.h"

#include <unistd.h>

size_t rr_region_size(rr_region_sizes sizes) {
    return sizeof(rr_region_header) + (sizes.calls + sizes.side) * sizeof(rr_record) + sizes.log;
}

static rr_region view_of(rr_region_header *header, rr_region_sizes sizes) {
    rr_record *calls = (rr_record *)(header + 1);
    return (rr_region){header, calls, calls + sizes.calls, (uint8_t *)(calls + sizes.calls + sizes.side),
                       sizes};
}

rr_region rr_region_init(void *memory, rr_region_sizes sizes, rr_clock clock) {
    rr_region_header *header = memory;
    header->version = RR_REGION_VERSION;
    header->clock = clock;
    header->pid = (uint32_t)getpid();
    header->sizes = sizes;
    header->origin = rr_clock_anchor_now(clock);
    header->wall_origin = rr_clock_wall_ns();
    return view_of(header, sizes);
}

bool rr_region_open(rr_region *region, void *memory, size_t size) {
    rr_region_header *header = memory;
    if (size < sizeof *header || header->version != RR_REGION_VERSION) return false;
    rr_region_sizes sizes = header->sizes;
    if (sizes.calls > size || sizes.side > size || sizes.log > size || rr_region_size(sizes) > size ||
        sizes.calls == 0 || sizes.calls % RR_CALL_BLOCK || sizes.side < RR_MIN_SIDE_RECORDS ||
        sizes.side & (sizes.side - 1))
        return false;
    *region = view_of(header, sizes);
    return true;
}

bool rr_region_log(const rr_region *region, rr_log_type type, uint32_t id, rr_bytes fields) {
    uint64_t used = atomic_load_explicit(&region->header->log_size, memory_order_relaxed);
    if (used + 3 * (size_t)RR_VARINT_MAX + fields.size > region->sizes.log) return false;
    uint8_t *to = rr_varint_put(rr_varint_put(rr_varint_put(region->log + used, type), id), fields.size);
    if (fields.size) memcpy(to, fields.data, fields.size);
    atomic_store_explicit(&region->header->log_size, (uint64_t)(to - region->log) + fields.size,
                          memory_order_release);
    return true;
}

bool rr_region_next_entry(rr_cursor *log, rr_log_entry *entry) {
    if (!rr_cursor_more(log)) return false;
    entry->type = rr_cursor_varint(log);
    entry->id = rr_cursor_below(log, UINT32_MAX);
    entry->fields = rr_cursor_sized(log);
    return !log->failed;
}

/* The fence keeps the reading of the records before that of the head. It pairs with the one that the writer
 * passes as it begins a block. */
uint64_t rr_region_oldest_call(const rr_region *region) {
    atomic_thread_fence(memory_order_acquire);
    uint64_t head = atomic_load_explicit(&region->header->call_head, memory_order_relaxed);
    uint64_t claimed = (head / RR_CALL_BLOCK + 1) * RR_CALL_BLOCK;
    return claimed > region->sizes.calls ? claimed - region->sizes.calls : 0;
}

bool rr_region_copy_calls(const rr_region *region, uint64_t from, size_t count, rr_record *to) {
    const rr_record *records = region->calls + from % region->sizes.calls;
    for (size_t at = 0; at < count; at++) to[at] = rr_region_peek_call(&records[at]);
    return from >= rr_region_oldest_call(region);
}

uint64_t rr_region_produced(const rr_region *region) {
    const rr_region_header *header = region->header;
    return header->call_head + header->side_head + header->calls_dropped + header->side_dropped;
}
