/* zlib's CRC-32, in our types. */
#ifndef RR_BASE_CRC32_H
#define RR_BASE_CRC32_H

#include <stddef.h>
#include <stdint.h>
#include <zlib.h>

/* Continues `crc`, which is 0 at first. zlib would start again if an empty run had no address. */
static inline uint32_t rr_crc32(uint32_t crc, const void *bytes, size_t size) {
    return size ? (uint32_t)crc32_z(crc, bytes, size) : crc;
}

#endif
