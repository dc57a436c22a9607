#include "base/map.h"

static size_t home_of(const rr_map *map, uint64_t key) {
    key = (key ^ (key >> 32)) * 0x9e3779b97f4a7c15U;
    return (key >> 32) & (map->capacity - 1);
}

static rr_map_entry *slot_for(const rr_map *map, uint64_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].value && map->entries[at].key != key) at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static void grow(rr_map *map) {
    rr_map old = *map;
    size_t capacity = old.capacity ? old.capacity * 2 : 16;
    map->entries = rr_alloc(capacity * sizeof *map->entries);
    map->capacity = capacity;
    for (size_t at = 0; at < old.capacity; at++)
        if (old.entries[at].value) *slot_for(map, old.entries[at].key) = old.entries[at];
    free(old.entries);
}

/* Pulls later entries back over the hole, so that no probe sequence is broken. */
static void vacate(rr_map *map, size_t hole) {
    size_t mask = map->capacity - 1;
    for (size_t at = (hole + 1) & mask; map->entries[at].value; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) < ((at - hole) & mask)) continue;
        map->entries[hole] = map->entries[at];
        hole = at;
    }
    map->entries[hole].value = 0;
    map->count--;
}

uint64_t rr_map_get(const rr_map *map, uint64_t key) {
    return map->capacity ? slot_for(map, key)->value : 0;
}

void rr_map_set(rr_map *map, uint64_t key, uint64_t value) {
    if (map->count * 2 >= map->capacity) grow(map);
    rr_map_entry *entry = slot_for(map, key);
    if (value) {
        map->count += !entry->value;
        *entry = (rr_map_entry){key, value};
    } else if (entry->value) {
        vacate(map, (size_t)(entry - map->entries));
    }
}

void rr_map_free(rr_map *map) {
    free(map->entries);
    *map = (rr_map){0};
}

/* Finds the id plus one, or 0. Strings whose hashes collide take the following keys. */
static uint64_t search(const rr_interner *interner, rr_bytes bytes, uint64_t *key) {
    for (*key = rr_bytes_hash(bytes);; ++*key) {
        uint64_t found = rr_map_get(&interner->by_hash, *key);
        if (!found || rr_bytes_equal(rr_interned(interner, (uint32_t)(found - 1)), bytes)) return found;
    }
}

bool rr_interner_find(const rr_interner *interner, rr_bytes bytes, uint32_t *id) {
    uint64_t key;
    uint64_t found = search(interner, bytes, &key);
    if (found) *id = (uint32_t)(found - 1);
    return found != 0;
}

uint32_t rr_intern(rr_interner *interner, rr_bytes bytes) {
    uint64_t key;
    uint64_t found = search(interner, bytes, &key);
    if (found) return (uint32_t)(found - 1);
    /* All room is made first, so that a failure leaves the table as it was. */
    rr_buffer_reserve(&interner->bytes, bytes.size);
    RR_RESERVE(interner->ends, interner->ends.count + 1);
    rr_map_set(&interner->by_hash, key, interner->ends.count + 1);
    rr_buffer_append(&interner->bytes, bytes.data, bytes.size);
    *RR_PUSH(interner->ends) = interner->bytes.size;
    return (uint32_t)(interner->ends.count - 1);
}

rr_bytes rr_interned(const rr_interner *interner, uint32_t id) {
    size_t begin = id ? interner->ends.items[id - 1] : 0;
    return (rr_bytes){interner->bytes.data + begin, interner->ends.items[id] - begin};
}

void rr_interner_free(rr_interner *interner) {
    rr_buffer_free(&interner->bytes);
    free(interner->ends.items);
    rr_map_free(&interner->by_hash);
    *interner = (rr_interner){0};
}
