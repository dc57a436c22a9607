/* Whether memory can be read, without the crash that trying would cause. */
#ifndef RR_PLATFORM_READABLE_H
#define RR_PLATFORM_READABLE_H

#include <stdbool.h>
#include <stddef.h>

/* For up to 512 bytes. It costs four system calls, and is false if the process has no descriptors left. */
bool rr_is_readable(const void *address, size_t size);

#endif
