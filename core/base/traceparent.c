#include "base/traceparent.h"

static const char ZEROS[] = "00-00000000000000000000000000000000-0000000000000000-00";
enum { SIZE = sizeof ZEROS - 1, TRACE_AT = 3, TRACE_SIZE = 32, PARENT_AT = 36, PARENT_SIZE = 16 };

static bool is_blank(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

static bool has_shape(const uint8_t *text) {
    for (size_t at = 0; at < SIZE; at++) {
        bool hex = (text[at] >= '0' && text[at] <= '9') || (text[at] >= 'a' && text[at] <= 'f');
        if (ZEROS[at] == '-' ? text[at] != '-' : !hex) return false;
    }
    return true;
}

rr_bytes rr_traceparent(rr_bytes header) {
    while (header.size && is_blank(header.data[0])) header = (rr_bytes){header.data + 1, header.size - 1};
    while (header.size && is_blank(header.data[header.size - 1])) header.size--;
    const uint8_t *text = header.data;
    bool valid = header.size >= SIZE && has_shape(text) && memcmp(text, "ff", 2) != 0 &&
                 memcmp(text + TRACE_AT, ZEROS + TRACE_AT, TRACE_SIZE) != 0 &&
                 memcmp(text + PARENT_AT, ZEROS + PARENT_AT, PARENT_SIZE) != 0 &&
                 (header.size == SIZE || (text[SIZE] == '-' && memcmp(text, "00", 2) != 0));
    return valid ? (rr_bytes){text, SIZE} : (rr_bytes){0};
}
