/* Naming a method is slow, so the answer is cached under the address of one of the VM's own objects. The
 * cache keeps nothing alive. It forgets an entry whenever the GC may free or move its key: at every marking
 * if the key is young, and at a major marking otherwise. For the main Ractor, with the GVL. */
#ifndef RR_METHODS_METHOD_CACHE_H
#define RR_METHODS_METHOD_CACHE_H

#include <ruby.h>

#include "base/compiler.h"

typedef struct {
    uint32_t name;
    uint32_t flags;
} rr_method;

typedef struct {
    VALUE key, qualifier;
    rr_method method;
} rr_method_slot;

enum { RR_METHOD_SLOT_BITS = 15 };
extern RR_HIDDEN rr_method_slot rr_method_slots[];

RR_INLINE uint64_t rr_method_hash(VALUE key, VALUE qualifier) {
    return (key ^ qualifier) * 0x9e3779b97f4a7c15U;
}

/* Where a method is cached, unless another took the place. */
RR_INLINE rr_method_slot *rr_method_slot_for(VALUE key, VALUE qualifier) {
    return &rr_method_slots[rr_method_hash(key, qualifier) >> (64 - RR_METHOD_SLOT_BITS)];
}

const rr_method *rr_method_cache_find(VALUE key, VALUE qualifier);

/* `other` is one more object whose address went into the qualifier, or the key again. */
void rr_method_cache_add(VALUE key, VALUE qualifier, VALUE other, rr_method method);

/* The same for the frames of sampled stacks. They are many, and would push the methods out of their places.
 */
const rr_method *rr_frame_cache_find(VALUE key, VALUE qualifier);
void rr_frame_cache_prefetch(VALUE key, VALUE qualifier);
void rr_frame_cache_add(VALUE key, VALUE qualifier, VALUE other, rr_method frame);

/* Clears both. */
void rr_method_cache_clear(void);

/* Changes whenever an address may have lost its meaning. */
extern RR_HIDDEN size_t rr_cache_generation;

/* Once, when the extension loads. */
void rr_method_cache_init(void);

#endif
