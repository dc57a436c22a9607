#include "base/memory.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

/* Other models allocate at a thread's first use. */
static __thread jmp_buf *way_out __attribute__((tls_model("initial-exec")));

bool rr_survive_no_memory(void (*work)(void *context), void *context) {
    jmp_buf here;
    if (setjmp(here)) {
        way_out = NULL;
        return false;
    }
    way_out = &here;
    work(context);
    way_out = NULL;
    return true;
}

static void *checked(void *memory, size_t size) {
    if (memory) return memory;
    if (way_out) longjmp(*way_out, 1);
    fprintf(stderr, "rrtrace: out of memory (asked for %zu bytes)\n", size);
    _Exit(1);
}

void *rr_alloc(size_t size) {
    return checked(calloc(1, size ? size : 1), size);
}

void *rr_copy(const void *bytes, size_t size) {
    char *copy = checked(malloc(size + 1), size);
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void *rr_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t grown = *capacity ? *capacity : 4;
    while (grown < needed) grown *= 2;
    char *moved = checked(realloc(items, grown * item_size), grown * item_size);
    memset(moved + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = grown;
    return moved;
}
