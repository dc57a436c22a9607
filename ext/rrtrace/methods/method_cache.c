#include "methods/method_cache.h"

#include "vm/vm.h"

enum { SLOTS = 1 << RR_METHOD_SLOT_BITS, PROBES = 4, MOST_YOUNG = 8192 };

rr_method_slot rr_method_slots[SLOTS + PROBES];

static rr_method_slot *young[MOST_YOUNG];
static size_t young_count; /* past MOST_YOUNG, the next marking clears all */
static bool used;
static VALUE major_by;

const rr_method *rr_method_cache_find(VALUE key, VALUE qualifier) {
    const rr_method_slot *slot = rr_method_slot_for(key, qualifier);
    for (int probe = 0; probe < PROBES; probe++, slot++)
        if (slot->key == key && slot->qualifier == qualifier) return &slot->method;
    return NULL;
}

static bool survives_minor_gc(VALUE object) {
    return RB_SPECIAL_CONST_P(object) || RB_OBJ_PROMOTED(object);
}

void rr_method_cache_add(VALUE key, VALUE qualifier, VALUE other, rr_method method) {
    rr_method_slot *home = rr_method_slot_for(key, qualifier), *slot = home;
    while (slot < home + PROBES && slot->key && (slot->key != key || slot->qualifier != qualifier)) slot++;
    if (slot == home + PROBES) slot = home;
    *slot = (rr_method_slot){key, qualifier, method};
    used = true;
    if (survives_minor_gc(key) && survives_minor_gc(other)) return;
    if (young_count < MOST_YOUNG) young[young_count] = slot;
    young_count++;
}

void rr_method_cache_clear(void) {
    /* Only what is set is written, so that pages never used stay untouched. */
    for (size_t at = 0; used && at < RR_COUNT(rr_method_slots); at++)
        if (rr_method_slots[at].key) rr_method_slots[at].key = 0;
    used = false;
    young_count = 0;
}

static void on_marking(void *unused) {
    (void)unused;
    if (!used || !rb_during_gc()) return;
    if (young_count > MOST_YOUNG || !NIL_P(rb_gc_latest_gc_info(major_by))) rr_method_cache_clear();
    while (young_count) young[--young_count]->key = 0;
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
