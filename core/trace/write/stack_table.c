#include "trace/write/stack_table.h"

static uint64_t key_of(uint32_t caller, uint32_t frame) {
    return (uint64_t)caller << 32 | frame;
}

static uint32_t *slot_for(const rr_stack_table *table, uint64_t key) {
    size_t mask = ((size_t)1 << table->bits) - 1;
    size_t at = ((key ^ key >> 32) * 0x9e3779b97f4a7c15U) >> (64 - table->bits);
    while (table->numbers[at] && table->keys.items[table->numbers[at] - 1] != key) at = (at + 1) & mask;
    return &table->numbers[at];
}

static void grow(rr_stack_table *table) {
    enum { LEAST_BITS = 8 };
    unsigned bits = table->bits ? table->bits + 1 : LEAST_BITS;
    uint32_t *numbers = rr_alloc(sizeof *numbers << bits);
    free(table->numbers);
    table->numbers = numbers;
    table->bits = bits;
    for (size_t at = 0; at < table->keys.count; at++)
        *slot_for(table, table->keys.items[at]) = (uint32_t)at + 1;
}

uint32_t rr_stack_table_find(const rr_stack_table *table, uint32_t caller, uint32_t frame) {
    return table->numbers ? *slot_for(table, key_of(caller, frame)) : 0;
}

void rr_stack_table_add(rr_stack_table *table, uint32_t caller, uint32_t frame) {
    if (2 * (table->keys.count + 1) > (size_t)1 << table->bits) grow(table);
    *RR_PUSH(table->keys) = key_of(caller, frame);
    *slot_for(table, key_of(caller, frame)) = (uint32_t)table->keys.count;
}

void rr_stack_table_free(rr_stack_table *table) {
    free(table->keys.items);
    free(table->numbers);
}
