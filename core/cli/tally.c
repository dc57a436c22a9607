#include "cli/tally.h"

enum { DETAILED_MOST = 1 << 20 };

typedef struct {
    uint32_t parent, facet;
} key_head;

typedef struct {
    rr_tally_entry entry;
    uint32_t number;
} ranked_entry;

static uint32_t add(rr_tally *tally, key_head head, rr_bytes first, rr_bytes second) {
    rr_buffer *key = &tally->scratch;
    key->size = 0;
    rr_buffer_append(key, &head, sizeof head);
    rr_buffer_append(key, first.data, first.size);
    rr_buffer_append(key, second.data, second.size);
    uint32_t id;
    if (head.parent == RR_TALLY_ROOT || tally->entries.count < DETAILED_MOST)
        id = rr_intern(&tally->keys, rr_buffer_bytes(key));
    else if (!rr_interner_find(&tally->keys, rr_buffer_bytes(key), &id))
        return 0;
    rr_tally_entry *entry = RR_AT(tally->entries, id + 1);
    *entry = (rr_tally_entry){entry->count + 1, head.parent, head.facet};
    return id + 1;
}

uint32_t rr_tally_add(rr_tally *tally, uint32_t parent, uint32_t facet, rr_bytes key) {
    return add(tally, (key_head){parent, facet}, key, (rr_bytes){0});
}

uint32_t rr_tally_add_named(rr_tally *tally, uint32_t parent, uint32_t facet, uint32_t name, rr_bytes text) {
    return add(tally, (key_head){parent, facet}, (rr_bytes){(const uint8_t *)&name, sizeof name}, text);
}

rr_bytes rr_tally_key(const rr_tally *tally, uint32_t entry) {
    rr_bytes whole = rr_interned(&tally->keys, entry - 1);
    return (rr_bytes){whole.data + sizeof(key_head), whole.size - sizeof(key_head)};
}

uint32_t rr_tally_name(const rr_tally *tally, uint32_t entry, rr_bytes *text) {
    rr_bytes key = rr_tally_key(tally, entry);
    uint32_t name;
    memcpy(&name, key.data, sizeof name);
    *text = (rr_bytes){key.data + sizeof name, key.size - sizeof name};
    return name;
}

static uint64_t place_of(rr_tally_entry entry) {
    return (uint64_t)entry.parent << 32 | entry.facet;
}

static int compare(const void *first, const void *second) {
    const ranked_entry *a = first, *b = second;
    if (place_of(a->entry) != place_of(b->entry)) return place_of(a->entry) < place_of(b->entry) ? -1 : 1;
    if (a->entry.count != b->entry.count) return a->entry.count > b->entry.count ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void sort(rr_tally *tally, size_t total) {
    ranked_entry *all = rr_alloc((total + 1) * sizeof *all);
    for (uint32_t at = 0; at < total; at++) all[at] = (ranked_entry){tally->entries.items[at + 1], at + 1};
    qsort(all, total, sizeof *all, compare);
    tally->order = rr_alloc((total + 1) * sizeof *tally->order);
    for (size_t at = 0; at < total; at++) tally->order[at] = all[at].number;
    free(all);
}

static size_t first_from(const rr_tally *tally, size_t total, uint64_t place) {
    size_t low = 0;
    for (size_t high = total; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (place_of(tally->entries.items[tally->order[middle]]) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const uint32_t *rr_tally_ranked(rr_tally *tally, uint32_t parent, uint32_t facet, size_t *count) {
    size_t total = tally->keys.ends.count;
    if (!tally->order) sort(tally, total);
    uint64_t place = place_of((rr_tally_entry){0, parent, facet});
    size_t first = first_from(tally, total, place);
    *count = first_from(tally, total, place + 1) - first;
    return tally->order + first;
}

void rr_tally_free(rr_tally *tally) {
    rr_interner_free(&tally->keys);
    free(tally->entries.items);
    rr_buffer_free(&tally->scratch);
    free(tally->order);
}
