/* What another process of the same user has mapped. */
#ifndef RR_PLATFORM_MAPPINGS_H
#define RR_PLATFORM_MAPPINGS_H

#include <stdbool.h>
#include <stdint.h>

/* Whether `pid` still maps rrtrace's shared memory of this inode. False where the system cannot tell. */
bool rr_process_maps(uint32_t pid, uint64_t inode);

#endif
