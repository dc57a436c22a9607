#include "trace/flight/store.h"

bool rr_store_init(rr_store *store, rr_pool *pool, size_t capacity) {
    *store = (rr_store){rr_pool_take(pool, capacity), 0, capacity};
    return store->data != NULL;
}

void rr_store_add(rr_store *store, const rr_kept *kept, const uint8_t *start_details,
                  const uint8_t *end_details) {
    uint8_t *to = store->data + store->size;
    memcpy(to, kept, sizeof *kept);
    if (kept->start_size) memcpy(to + sizeof *kept, start_details, kept->start_size);
    if (kept->end_size) memcpy(to + sizeof *kept + kept->start_size, end_details, kept->end_size);
    store->size += rr_kept_size(kept);
}

void rr_store_compact(rr_store *store) {
    size_t size = 0;
    for (rr_kept *kept = rr_store_next(store, NULL), *next; kept; kept = next) {
        next = rr_store_next(store, kept);
        if (kept->type == RR_KEPT_NOTHING) continue;
        size_t moved = rr_kept_size(kept);
        if ((uint8_t *)kept != store->data + size) memmove(store->data + size, kept, moved);
        size += moved;
    }
    store->size = size;
}

void rr_store_copy(rr_store *to, const rr_store *from, uint64_t since) {
    const rr_kept *first = rr_store_next(from, NULL);
    while (first && first->end < since) first = rr_store_next(from, first);
    if (!first) return;
    to->size = from->size - (size_t)((const uint8_t *)first - from->data);
    memcpy(to->data, first, to->size);
}
