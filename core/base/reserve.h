/* Blocks that are taken from malloc ahead of time, and handed out when it fails. Being malloc's own, they can
 * be freed and grown like any other, so no caller needs to know. For any thread; it takes no lock. */
#ifndef RR_BASE_RESERVE_H
#define RR_BASE_RESERVE_H

#include <stdbool.h>
#include <stddef.h>

/* Replaces what has been handed out. False if malloc fails. */
bool rr_reserve_fill(void);

/* Not zeroed. NULL if no block that is left is large enough. */
void *rr_reserve_take(size_t size);

#endif
