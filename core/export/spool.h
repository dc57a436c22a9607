/* JSON arrays that grow side by side and are written out one after another, as formats that group events by
 * thread or by column need. Past a budget they wait in a nameless temporary file. */
#ifndef RR_EXPORT_SPOOL_H
#define RR_EXPORT_SPOOL_H

#include "base/memory.h"
#include "export/output.h"

typedef struct {
    uint64_t offset, size;
} rr_spool_extent;

typedef struct {
    uint64_t items;
    RR_ARRAY(rr_spool_extent) stored;
    rr_buffer rest;
} rr_spool_array;

/* Start with {.out = ...}. Failures go to `out`. The rest is private. */
typedef struct {
    rr_output *out;
    RR_ARRAY(rr_spool_array) arrays;
    rr_json item;
    size_t held, last, last_size;
    bool has_file;
    int fd;
    uint64_t file_size;
} rr_spool;

/* Begins another item of an array. Write it before the next call. Keep the numbers dense. */
rr_json *rr_spool_item(rr_spool *spool, size_t array);

uint64_t rr_spool_count(const rr_spool *spool, size_t array);

/* Writes the array to the output's JSON. */
void rr_spool_write(rr_spool *spool, const char *key, size_t array);

void rr_spool_free(rr_spool *spool);

#endif
