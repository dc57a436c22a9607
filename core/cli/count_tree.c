#include "cli/count_tree.h"

/* Past the budget, each facet may still get a few keys, so that one flood of messages leaves no other group
 * bare. */
enum { BUDGET = 32 << 20, BYTES_PER_ENTRY = 64, LATE_KEYS = 3 };

typedef struct {
    uint32_t parent, facet;
} key_head;

typedef struct {
    rr_count_tree_entry entry;
    uint32_t number;
} ranked_entry;

static uint64_t place_of(uint32_t parent, uint32_t facet) {
    return (uint64_t)parent << 32 | facet;
}

static rr_bytes make_key(rr_count_tree *counts, key_head head, rr_bytes first, rr_bytes second) {
    rr_buffer *key = &counts->scratch;
    key->size = 0;
    rr_buffer_append(key, &head, sizeof head);
    rr_buffer_append(key, first.data, first.size);
    rr_buffer_append(key, second.data, second.size);
    return rr_buffer_bytes(key);
}

static uint32_t count(rr_count_tree *counts, key_head head, rr_bytes key) {
    uint32_t number = rr_intern(&counts->keys, key) + 1;
    rr_count_tree_entry *entry = RR_AT(counts->entries, number);
    *entry = (rr_count_tree_entry){entry->count + 1, head.parent, head.facet};
    return number;
}

uint32_t rr_count_tree_add(rr_count_tree *counts, uint32_t parent, uint32_t facet, uint32_t name,
                           rr_bytes text) {
    key_head head = {parent, facet};
    return count(counts, head, make_key(counts, head, (rr_bytes){(const uint8_t *)&name, sizeof name}, text));
}

static bool has_room(rr_count_tree *counts, key_head head, rr_bytes key) {
    uint32_t known;
    if (counts->keys.bytes.size + counts->entries.count * BYTES_PER_ENTRY < BUDGET ||
        rr_interner_find(&counts->keys, key, &known))
        return true;
    uint64_t place = place_of(head.parent, head.facet);
    uint64_t late = rr_map_get(&counts->late_keys, place) + 1;
    rr_map_set(&counts->late_keys, place, late);
    return late <= LATE_KEYS;
}

void rr_count_tree_add_variant(rr_count_tree *counts, uint32_t parent, uint32_t facet, rr_bytes variant) {
    key_head head = {parent, facet};
    rr_bytes key = make_key(counts, head, variant, (rr_bytes){0});
    if (has_room(counts, head, key)) count(counts, head, key);
}

uint64_t rr_count_tree_uncounted(const rr_count_tree *counts, uint32_t parent, uint32_t facet) {
    uint64_t late = rr_map_get(&counts->late_keys, place_of(parent, facet));
    return late - RR_MIN(late, LATE_KEYS);
}

rr_bytes rr_count_tree_variant(const rr_count_tree *counts, uint32_t entry) {
    rr_bytes whole = rr_interned(&counts->keys, entry - 1);
    return (rr_bytes){whole.data + sizeof(key_head), whole.size - sizeof(key_head)};
}

uint32_t rr_count_tree_name(const rr_count_tree *counts, uint32_t entry, rr_bytes *text) {
    rr_bytes key = rr_count_tree_variant(counts, entry);
    uint32_t name;
    memcpy(&name, key.data, sizeof name);
    *text = (rr_bytes){key.data + sizeof name, key.size - sizeof name};
    return name;
}

static int compare(const void *first, const void *second) {
    const ranked_entry *a = first, *b = second;
    if (a->entry.parent != b->entry.parent) return a->entry.parent < b->entry.parent ? -1 : 1;
    if (a->entry.facet != b->entry.facet) return a->entry.facet < b->entry.facet ? -1 : 1;
    if (a->entry.count != b->entry.count) return a->entry.count > b->entry.count ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static void sort(rr_count_tree *counts, size_t total) {
    ranked_entry *all = rr_alloc((total + 1) * sizeof *all);
    for (uint32_t at = 0; at < total; at++) all[at] = (ranked_entry){counts->entries.items[at + 1], at + 1};
    qsort(all, total, sizeof *all, compare);
    counts->order = rr_alloc((total + 1) * sizeof *counts->order);
    for (size_t at = 0; at < total; at++) counts->order[at] = all[at].number;
    free(all);
}

static size_t first_from(const rr_count_tree *counts, size_t total, uint64_t place) {
    size_t low = 0;
    for (size_t high = total; low < high;) {
        size_t middle = low + (high - low) / 2;
        const rr_count_tree_entry *entry = &counts->entries.items[counts->order[middle]];
        if (place_of(entry->parent, entry->facet) < place)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const uint32_t *rr_count_tree_ranked(rr_count_tree *counts, uint32_t parent, uint32_t facet, size_t *count) {
    size_t total = counts->keys.ends.count;
    if (!counts->order) sort(counts, total);
    uint64_t place = place_of(parent, facet);
    size_t first = first_from(counts, total, place);
    *count = first_from(counts, total, place + 1) - first;
    return counts->order + first;
}

void rr_count_tree_free(rr_count_tree *counts) {
    rr_interner_free(&counts->keys);
    free(counts->entries.items);
    rr_buffer_free(&counts->scratch);
    rr_map_free(&counts->late_keys);
    free(counts->order);
}
