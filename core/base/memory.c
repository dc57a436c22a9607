#include "base/memory.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include "base/reserve.h"
#include "base/thread_local.h"

typedef struct {
    sigjmp_buf place;
    bool reserve_first;
} exit_point;

static RR_THREAD_LOCAL exit_point *way_out;
static void (*on_no_memory)(void);

void rr_on_no_memory(void (*handler)(void)) {
    on_no_memory = handler;
}

static bool attempt(void (*work)(void *context), void *context, bool reserve_first) {
    exit_point here = {.reserve_first = reserve_first};
    exit_point *outer = way_out;
    if (sigsetjmp(here.place, 0)) {
        way_out = outer;
        return false;
    }
    way_out = &here;
    work(context);
    way_out = outer;
    return true;
}

bool rr_survive_no_memory(void (*work)(void *context), void *context) {
    return attempt(work, context, false);
}

bool rr_try_to_grow(void (*work)(void *context), void *context) {
    return attempt(work, context, true);
}

void rr_survival_left(void) {
    way_out = NULL;
}

void rr_out_of_memory(void) {
    if (way_out) siglongjmp(way_out->place, 1);
    fputs("rrtrace: out of memory\n", stderr);
    _Exit(1);
}

/* In place of what malloc could not give. */
static void *substitute(size_t size) {
    if (on_no_memory && (!way_out || way_out->reserve_first)) {
        on_no_memory();
        void *block = rr_reserve_take(size);
        if (block) return block;
    }
    rr_out_of_memory();
}

void *rr_alloc(size_t size) {
    void *memory = calloc(1, size ? size : 1);
    return memory ? memory : memset(substitute(size), 0, size);
}

void *rr_copy(const void *bytes, size_t size) {
    char *copy = malloc(size + 1);
    if (!copy) copy = substitute(size + 1);
    if (size) memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

void *rr_grow(void *items, size_t *capacity, size_t needed, size_t item_size) {
    size_t grown = *capacity ? *capacity : 4;
    while (grown < needed) grown *= 2;
    char *moved = realloc(items, grown * item_size);
    if (!moved) {
        moved = substitute(grown * item_size);
        if (items) memcpy(moved, items, *capacity * item_size);
        free(items);
    }
    memset(moved + *capacity * item_size, 0, (grown - *capacity) * item_size);
    *capacity = grown;
    return moved;
}
