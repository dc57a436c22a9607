#include "capture/living_threads.h"

#include "base/memory.h"
#include "state.h"

/* Entries are never freed. One whose tag is not of this epoch is vacant, and serves again. */
typedef struct entry {
    _Atomic uint64_t tag; /* the epoch and the number, which is 0 while the entry is being filled in */
    _Atomic uintptr_t key;
    struct entry *next;
} entry;

enum { BUCKET_BITS = 12 };

static _Atomic(entry *) buckets[1 << BUCKET_BITS];

/* The GC can move a Thread, but not the VM's structure for it. */
static uintptr_t key_of(VALUE thread) {
    return (uintptr_t)RTYPEDDATA_DATA(thread);
}

static _Atomic(entry *) *bucket_of(uintptr_t key) {
    return &buckets[key * 0x9e3779b97f4a7c15U >> (64 - BUCKET_BITS)];
}

static uint32_t number_in(const entry *item, uintptr_t key) {
    uint64_t tag = item->tag;
    return tag >> 32 == rr_epoch && item->key == key ? (uint32_t)tag : 0;
}

uint32_t rr_living_thread_number(VALUE thread) {
    uintptr_t key = key_of(thread);
    uint32_t number = 0;
    for (const entry *item = *bucket_of(key); item && !number; item = item->next)
        number = number_in(item, key);
    return number;
}

static entry *claim(_Atomic(entry *) *bucket, uint64_t claimed) {
    for (entry *item = *bucket; item; item = item->next) {
        uint64_t tag = item->tag;
        if (tag >> 32 != claimed >> 32 && atomic_compare_exchange_strong(&item->tag, &tag, claimed))
            return item;
    }
    entry *item = rr_alloc(sizeof *item);
    item->tag = claimed;
    while (!atomic_compare_exchange_weak(bucket, &item->next, item)) continue;
    return item;
}

void rr_living_thread_add(VALUE thread, uint32_t number) {
    uintptr_t key = key_of(thread);
    uint64_t claimed = (uint64_t)rr_epoch << 32;
    entry *item = claim(bucket_of(key), claimed);
    item->key = key;
    item->tag = claimed | number;
}

void rr_living_thread_remove(VALUE thread) {
    uintptr_t key = key_of(thread);
    for (entry *item = *bucket_of(key); item; item = item->next)
        if (number_in(item, key)) item->tag = 0;
}
