/* How much of this process's memory is in RAM. */
#ifndef RR_PLATFORM_RESIDENT_H
#define RR_PLATFORM_RESIDENT_H

#include <stdint.h>

/* 0 where the system does not tell. It keeps errno, and no descriptor. */
int64_t rr_resident_bytes(void);

#endif
