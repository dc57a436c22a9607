#include "base/crc32.h"

#include <pthread.h>
#include <string.h>

/* tables[n][b] is the effect of byte b followed by n zero bytes, so eight bytes are taken at a time. */
static uint32_t tables[8][256];

static void fill_tables(void) {
    for (uint32_t byte = 0; byte < 256; byte++) {
        uint32_t crc = byte;
        for (int bit = 0; bit < 64; bit++) {
            crc = (crc >> 1) ^ (crc & 1 ? 0xedb88320U : 0);
            if (bit % 8 == 7) tables[bit / 8][byte] = crc;
        }
    }
}

uint32_t rr_crc32(uint32_t crc, const void *bytes, size_t size) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, fill_tables);
    const uint8_t *at = bytes;
    crc = ~crc;
    for (; size >= 8; size -= 8, at += 8) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= crc;
        crc = 0;
#pragma GCC unroll 8
        for (int byte = 0; byte < 8; byte++) crc ^= tables[7 - byte][(word >> (8 * byte)) & 0xff];
    }
    for (; size; size--, at++) crc = (crc >> 8) ^ tables[0][(crc ^ *at) & 0xff];
    return ~crc;
}
