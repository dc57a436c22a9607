/* Users' text stays text: any bytes go in, and valid, inert UTF-8 comes out. A byte that is not UTF-8, and
 * NUL, becomes the four characters \xNN, so that different names stay different. All functions append. */
#ifndef RR_BASE_TEXT_H
#define RR_BASE_TEXT_H

#include <string.h>

#include "base/buffer.h"

static inline bool rr_starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

/* The size of the valid character at the start of `text`, which is not empty, or 0 if there is none. */
size_t rr_utf8_next(rr_bytes text, uint32_t *code_point);

/* The longest start of `text` within `limit` bytes that splits no character. */
rr_bytes rr_utf8_prefix(rr_bytes text, size_t limit);

void rr_text_utf8(rr_buffer *out, rr_bytes text);

/* Converts from the encoding that Ruby calls `encoding`. What iconv cannot convert is escaped. */
void rr_text_transcode(rr_buffer *out, rr_bytes text, const char *encoding);

/* A JSON string, with its quotes, for base/json.h. */
void rr_text_json(rr_buffer *out, rr_bytes text);

/* One line for a terminal or a label: control characters and direction overrides are escaped. */
void rr_text_terminal(rr_buffer *out, rr_bytes text);

/* A trace can come from Windows, so "C:/" counts on every system. */
static inline bool rr_path_is_absolute(const char *path) {
    bool drive = (path[0] | 0x20) >= 'a' && (path[0] | 0x20) <= 'z' && path[1] == ':';
    return path[drive ? 2 : 0] == '/';
}

/* Short texts are returned by value, to be used in place: printf("%s", rr_text_duration(ns).text). */
typedef struct {
    char text[32];
} rr_short_text;

/* Three significant digits and a unit: "1.25 ms". */
rr_short_text rr_text_duration(int64_t ns);

/* Likewise, in powers of 1,000: "1.25 MB". */
rr_short_text rr_text_bytes(uint64_t bytes);

/* A time of day, for a file's name: "20260314T092653.589793Z". */
rr_short_text rr_text_utc(int64_t wall_ns);

/* The shortest form that reads back exactly, or "NaN", "Infinity" or "-Infinity". */
rr_short_text rr_text_float(double value);

/* With thousands separators: "1,204,000". */
rr_short_text rr_text_count(uint64_t count);

#endif
