#include "base/text.h"

#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

size_t rr_utf8_next(rr_bytes text, uint32_t *code_point) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint8_t lead = text.data[0];
    *code_point = lead;
    if (lead < 0x80) return 1;
    size_t size = lead < 0xc0 ? 0 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : lead < 0xf8 ? 4 : 0;
    if (size == 0 || size > text.size) return 0;
    uint32_t value = lead & (0x7fU >> size);
    for (size_t at = 1; at < size; at++) {
        if ((text.data[at] & 0xc0) != 0x80) return 0;
        value = value << 6 | (text.data[at] & 0x3f);
    }
    if (value < smallest[size] || value > 0x10ffff || (value >= 0xd800 && value < 0xe000)) return 0;
    *code_point = value;
    return size;
}

rr_bytes rr_utf8_prefix(rr_bytes text, size_t limit) {
    if (text.size <= limit) return text;
    for (int back = 0; back < 3 && limit && (text.data[limit] & 0xc0) == 0x80; back++) limit--;
    return (rr_bytes){text.data, limit};
}

typedef enum { PLAIN, JSON, TERMINAL } style;

static bool steers_terminal(uint32_t code_point) {
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0) ||
           (code_point >= 0x2028 && code_point <= 0x202e) || (code_point >= 0x2066 && code_point <= 0x2069);
}

static void escape(rr_buffer *out, rr_bytes text, style target) {
    while (text.size) {
        size_t size = 0;
        while (size < text.size && text.data[size] >= 0x20 && text.data[size] < 0x7f &&
               text.data[size] != '"' && text.data[size] != '\\')
            size++;
        uint32_t code_point = ' ';
        if (size == 0) size = rr_utf8_next(text, &code_point);

        if (size == 0 || code_point == 0) {
            rr_buffer_printf(out, target == JSON ? "\\\\x%02X" : "\\x%02X", text.data[0]);
            size = 1;
        } else if (target == JSON && (code_point == '"' || code_point == '\\')) {
            rr_buffer_printf(out, "\\%c", (char)code_point);
        } else if (target == PLAIN || !steers_terminal(code_point)) {
            rr_buffer_append(out, text.data, size);
        } else if (code_point == '\n' || code_point == '\t') {
            rr_buffer_string(out, code_point == '\n' ? "\\n" : "\\t");
        } else {
            rr_buffer_printf(out, "\\u%04" PRIX32, code_point);
        }
        text = (rr_bytes){text.data + size, text.size - size};
    }
}

void rr_text_utf8(rr_buffer *out, rr_bytes text) {
    escape(out, text, PLAIN);
}

void rr_text_json(rr_buffer *out, rr_bytes text) {
    rr_buffer_byte(out, '"');
    escape(out, text, JSON);
    rr_buffer_byte(out, '"');
}

void rr_text_terminal(rr_buffer *out, rr_bytes text) {
    escape(out, text, TERMINAL);
}

/* Ruby's Shift_JIS keeps the backslash and the tilde. So does musl's, but other libraries' only as CP932. */
#if defined(__linux__) && !defined(__GLIBC__)
#define SHIFT_JIS "Shift_JIS"
#else
#define SHIFT_JIS "CP932"
#endif

void rr_text_transcode(rr_buffer *out, rr_bytes text, const char *encoding) {
    iconv_t converter = iconv_open("UTF-8", strcmp(encoding, "Shift_JIS") == 0 ? SHIFT_JIS : encoding);
    if ((intptr_t)converter == -1) {
        rr_text_utf8(out, text);
        return;
    }
    char *from = (char *)text.data;
    while (text.size) {
        char piece[256];
        char *to = piece;
        size_t room = sizeof piece;
        bool stuck = iconv(converter, &from, &text.size, &to, &room) == (size_t)-1 && errno != E2BIG;
        rr_text_utf8(out, (rr_bytes){(const uint8_t *)piece, sizeof piece - room});
        if (stuck && text.size) {
            rr_buffer_printf(out, "\\x%02X", (uint8_t)*from++);
            text.size--;
        }
    }
    iconv_close(converter);
}

static rr_short_text in_units(double amount, const char *const units[4]) {
    double value = fabs(amount);
    size_t unit = 0;
    for (; value >= 999.5 && unit < 3; unit++) value /= 1000;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    rr_short_text result;
    snprintf(result.text, sizeof result.text, "%s%.*f %s", amount < 0 ? "-" : "", decimals, value,
             units[unit]);
    return result;
}

rr_short_text rr_text_duration(int64_t ns) {
    return in_units((double)ns, (const char *[]){"ns", "µs", "ms", "s"});
}

rr_short_text rr_text_bytes(uint64_t bytes) {
    return in_units((double)bytes, (const char *[]){"B", "kB", "MB", "GB"});
}

rr_short_text rr_text_utc(int64_t wall_ns) {
    rr_short_text out;
    struct tm parts;
    size_t size = strftime(out.text, sizeof out.text, "%Y%m%dT%H%M%S",
                           gmtime_r(&(time_t){wall_ns / 1000000000}, &parts));
    snprintf(out.text + size, sizeof out.text - size, ".%06dZ", (int)(wall_ns / 1000 % 1000000));
    return out;
}

rr_short_text rr_text_float(double value) {
    if (isnan(value)) return (rr_short_text){"NaN"};
    if (isinf(value)) return value < 0 ? (rr_short_text){"-Infinity"} : (rr_short_text){"Infinity"};
    rr_short_text result;
    int digits = 15, size;
    do size = snprintf(result.text, sizeof result.text, "%.*g", digits, value);
    while (digits++ < 17 && strtod(result.text, NULL) != value);
    if (!strpbrk(result.text, ".e")) memcpy(result.text + size, ".0", sizeof ".0");
    return result;
}

rr_short_text rr_text_count(uint64_t count) {
    char digits[24];
    int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    rr_short_text result = {{0}};
    char *to = result.text;
    for (int at = 0; at < size; at++) {
        if (at && (size - at) % 3 == 0) *to++ = ',';
        *to++ = digits[at];
    }
    return result;
}
