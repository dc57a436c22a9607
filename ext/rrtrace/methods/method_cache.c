#include "methods/method_cache.h"

#include "vm/vm.h"

enum { FRAME_SLOT_BITS = 16, PROBES = 4, MOST_YOUNG = 8192 };

typedef struct {
    rr_method_slot *slots;
    unsigned bits;
    bool used;
    size_t young_count; /* past MOST_YOUNG, the next marking clears all */
    rr_method_slot **young;
} cache;

rr_method_slot rr_method_slots[(1 << RR_METHOD_SLOT_BITS) + PROBES];
static rr_method_slot frame_slots[(1 << FRAME_SLOT_BITS) + PROBES];
static rr_method_slot *young_methods[MOST_YOUNG], *young_frames[MOST_YOUNG];

static cache methods = {rr_method_slots, RR_METHOD_SLOT_BITS, .young = young_methods};
static cache frames = {frame_slots, FRAME_SLOT_BITS, .young = young_frames};
static VALUE major_by;
size_t rr_cache_generation = 1; /* so that nothing zeroed seems current */

static rr_method_slot *home_of(const cache *cache, VALUE key, VALUE qualifier) {
    return &cache->slots[rr_method_hash(key, qualifier) >> (64 - cache->bits)];
}

static const rr_method *find(const cache *cache, VALUE key, VALUE qualifier) {
    const rr_method_slot *slot = home_of(cache, key, qualifier);
    for (int probe = 0; probe < PROBES; probe++, slot++)
        if (slot->key == key && slot->qualifier == qualifier) return &slot->method;
    return NULL;
}

static bool survives_minor_gc(VALUE object) {
    return RB_SPECIAL_CONST_P(object) || rr_vm_is_old(object);
}

static void add(cache *cache, VALUE key, VALUE qualifier, VALUE other, rr_method method) {
    rr_method_slot *home = home_of(cache, key, qualifier), *slot = home;
    while (slot < home + PROBES && slot->key && (slot->key != key || slot->qualifier != qualifier)) slot++;
    if (slot == home + PROBES) slot = home;
    *slot = (rr_method_slot){key, qualifier, method};
    cache->used = true;
    if (survives_minor_gc(key) && survives_minor_gc(other)) return;
    if (cache->young_count < MOST_YOUNG) cache->young[cache->young_count] = slot;
    cache->young_count++;
}

static void clear(cache *cache) {
    /* Only what is set is written, so that pages never used stay untouched. */
    for (size_t at = 0; cache->used && at < ((size_t)1 << cache->bits) + PROBES; at++)
        if (cache->slots[at].key) cache->slots[at].key = 0;
    cache->used = false;
    cache->young_count = 0;
}

const rr_method *rr_method_cache_find(VALUE key, VALUE qualifier) {
    return find(&methods, key, qualifier);
}

void rr_method_cache_add(VALUE key, VALUE qualifier, VALUE other, rr_method method) {
    add(&methods, key, qualifier, other, method);
}

const rr_method *rr_frame_cache_find(VALUE key, VALUE qualifier) {
    return find(&frames, key, qualifier);
}

void rr_frame_cache_prefetch(VALUE key, VALUE qualifier) {
    const rr_method_slot *home = home_of(&frames, key, qualifier);
    __builtin_prefetch(home);
    __builtin_prefetch(&home[1].method);
}

void rr_frame_cache_add(VALUE key, VALUE qualifier, VALUE other, rr_method frame) {
    add(&frames, key, qualifier, other, frame);
}

void rr_method_cache_clear(void) {
    clear(&methods);
    clear(&frames);
    rr_cache_generation++;
}

static void forget_mortals(cache *cache) {
    if (!cache->used) return;
    if (cache->young_count > MOST_YOUNG || !NIL_P(rb_gc_latest_gc_info(major_by))) clear(cache);
    while (cache->young_count) cache->young[--cache->young_count]->key = 0;
}

static void on_marking(void *unused) {
    (void)unused;
    if (!rb_during_gc()) return;
    forget_mortals(&methods);
    forget_mortals(&frames);
    rr_cache_generation++;
}

static void on_compaction(void *unused) {
    (void)unused;
    rr_method_cache_clear();
}

void rr_method_cache_init(void) {
    static const rb_data_type_t watcher = {
        "rrtrace method cache", {.dmark = on_marking, .dcompact = on_compaction}, .flags = 0};
    major_by = ID2SYM(rb_intern("major_by"));
    rb_gc_latest_gc_info(major_by); /* its first call allocates */
    rr_vm_watch_gc(&watcher);
}
