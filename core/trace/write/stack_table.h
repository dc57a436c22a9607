/* Numbers the distinct stacks of a file from 1. A stack is its caller's number and its innermost frame. A
 * save of a large application makes 100,000 of them inside the traced process, so this takes less than half
 * the memory of an rr_map. A zeroed one is empty. */
#ifndef RR_TRACE_WRITE_STACK_TABLE_H
#define RR_TRACE_WRITE_STACK_TABLE_H

#include <stdint.h>

#include "base/memory.h"

typedef struct {
    RR_ARRAY(uint64_t) keys; /* by number, less one */
    uint32_t *numbers;       /* by hash; 0 where there is none */
    unsigned bits;           /* of their count */
} rr_stack_table;

/* 0 if it has no number yet. */
uint32_t rr_stack_table_find(const rr_stack_table *table, uint32_t caller, uint32_t frame);

/* Gives it the next number. */
void rr_stack_table_add(rr_stack_table *table, uint32_t caller, uint32_t frame);

void rr_stack_table_free(rr_stack_table *table);

#endif
