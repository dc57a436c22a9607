/* Memory that two processes map. It has no name that another user could open, nothing is left of it once both
 * have gone, and it stays readable after its maker is killed. */
#ifndef RR_PLATFORM_SHARED_MEMORY_H
#define RR_PLATFORM_SHARED_MEMORY_H

#include <stddef.h>

#include "base/error.h"

/* It is known by a descriptor or by a System V id; the other is -1. */
typedef struct {
    void *base;
    size_t size;
    int fd, segment;
#ifdef _WIN32
    void *section;
#endif
} rr_shared;

/* Zeroed. Pages cost nothing until they are touched. */
bool rr_shared_create(rr_shared *shared, size_t size, rr_error *error);

/* Maps the `fd` or `segment` that another process passed, and closes the descriptor. macOS rounds the
 * size up to whole pages. */
bool rr_shared_map(rr_shared *shared);

#ifdef _WIN32
void *rr_shared_open_section(int segment);
#endif

void rr_shared_unmap(rr_shared *shared);

/* Maps `fresh`, which has the same size, in the place of `shared`, which gets its descriptor. `fresh` is gone
 * afterwards, even on failure. */
bool rr_shared_replace(rr_shared *shared, rr_shared *fresh, rr_error *error);

/* Takes the page faults of a range now, all at once, where the system allows that. */
void rr_shared_prefault(void *start, size_t size);

#endif
