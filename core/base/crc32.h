/* The CRC-32 of zlib and PNG. It is written here so that recording needs no library. */
#ifndef RR_BASE_CRC32_H
#define RR_BASE_CRC32_H

#include <stddef.h>
#include <stdint.h>

/* Continues `crc`, which is 0 at first. */
uint32_t rr_crc32(uint32_t crc, const void *bytes, size_t size);

#endif
