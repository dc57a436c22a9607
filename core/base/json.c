#include "base/json.h"

#include <math.h>

#include "base/text.h"

void rr_json_end_object(rr_json *json) {
    rr_buffer_byte(json->out, '}');
    json->comma_due = true;
}

void rr_json_end_array(rr_json *json) {
    rr_buffer_byte(json->out, ']');
    json->comma_due = true;
}

void rr_json_key(rr_json *json, rr_bytes key) {
    rr_json_text(json, NULL, key);
    rr_buffer_byte(json->out, ':');
    json->comma_due = false;
}

void rr_json_text(rr_json *json, const char *key, rr_bytes text) {
    rr_json_begin_value(json, key, 0);
    rr_text_json(json->out, text);
}

void rr_json_string(rr_json *json, const char *key, const char *string) {
    rr_json_text(json, key, rr_bytes_of(string));
}

void rr_json_bool(rr_json *json, const char *key, bool value) {
    rr_json_begin_value(json, key, 0);
    rr_buffer_string(json->out, value ? "true" : "false");
}

void rr_json_null(rr_json *json, const char *key) {
    rr_json_begin_value(json, key, 0);
    rr_buffer_string(json->out, "null");
}

void rr_json_float(rr_json *json, const char *key, double value) {
    rr_short_text text = rr_text_float(value);
    if (!isfinite(value)) {
        rr_json_word(json, key, text.text);
        return;
    }
    rr_json_begin_value(json, key, 0);
    rr_buffer_string(json->out, text.text);
}

void rr_json_append_scaled(rr_buffer *out, int64_t value, unsigned decimals) {
    char text[24], *end = text + sizeof text, *at = end;
    for (unsigned place = 0; place < decimals; place++, value /= 10)
        if (at != end || value % 10) *--at = (char)('0' + value % 10);
    if (at != end) *--at = '.';
    do *--at = (char)('0' + value % 10);
    while ((value /= 10) > 0);
    rr_buffer_append(out, at, (size_t)(end - at));
}

void rr_json_end_line(rr_json *json) {
    rr_buffer_byte(json->out, '\n');
    json->comma_due = false;
}
