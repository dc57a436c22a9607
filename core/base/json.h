/* Writes compact JSON into a buffer. The writer remembers only whether a comma is due, so the buffer may be
 * sent on and emptied between any two calls.
 *
 *   rr_json json = {.out = &buffer};
 *   rr_json_object(&json, NULL);
 *   rr_json_int(&json, "calls", 3);
 *   rr_json_end_object(&json);
 *
 * A `key` is a word of ours that needs no escaping. It is NULL at the top, in an array, and after
 * rr_json_key. Much is inline, so that the length of a literal key is known: exports write millions. */
#ifndef RR_BASE_JSON_H
#define RR_BASE_JSON_H

#include "base/buffer.h"

typedef struct {
    rr_buffer *out;
    bool comma_due;
} rr_json;

/* Private. Writes the comma and the key, and gives the room for the first `size` bytes of the value. */
RR_INLINE uint8_t *rr_json_begin_value(rr_json *json, const char *key, size_t size) {
    rr_buffer *out = json->out;
    size_t key_size = key ? strlen(key) : 0, most = sizeof ",\"\":" + key_size + size;
    if (RR_UNLIKELY(out->size + most > out->capacity)) rr_buffer_reserve(out, most);
    uint8_t *start = out->data + out->size, *at = start;
    if (json->comma_due) *at++ = ',';
    if (key) {
        *at++ = '"';
        memcpy(at, key, key_size); /* NOLINT(bugprone-not-null-terminated-result) */
        at += key_size;
        *at++ = '"';
        *at++ = ':';
    }
    out->size += (size_t)(at - start) + size;
    json->comma_due = true;
    return at;
}

RR_INLINE void rr_json_object(rr_json *json, const char *key) {
    *rr_json_begin_value(json, key, 1) = '{';
    json->comma_due = false;
}

RR_INLINE void rr_json_array(rr_json *json, const char *key) {
    *rr_json_begin_value(json, key, 1) = '[';
    json->comma_due = false;
}

void rr_json_end_object(rr_json *json);
void rr_json_end_array(rr_json *json);

/* A key of any bytes. Its value comes next. */
void rr_json_key(rr_json *json, rr_bytes key);

RR_INLINE void rr_json_int(rr_json *json, const char *key, int64_t value) {
    rr_json_begin_value(json, key, 0);
    rr_buffer_decimal(json->out, value);
}

/* A string of ours that needs no escaping. */
RR_INLINE void rr_json_word(rr_json *json, const char *key, const char *word) {
    size_t size = strlen(word);
    uint8_t *at = rr_json_begin_value(json, key, size + 2);
    memcpy(at + 1, word, size); /* NOLINT(bugprone-not-null-terminated-result) */
    at[0] = at[size + 1] = '"';
}

/* Strings of any bytes, escaped as base/text.h says. */
void rr_json_text(rr_json *json, const char *key, rr_bytes text);
void rr_json_string(rr_json *json, const char *key, const char *string);

void rr_json_bool(rr_json *json, const char *key, bool value);
void rr_json_null(rr_json *json, const char *key);

/* JSON has no number for NaN or an infinity, so they become strings. */
void rr_json_float(rr_json *json, const char *key, double value);

/* Private. */
void rr_json_append_scaled(rr_buffer *out, int64_t value, unsigned decimals);

/* Exactly `value` / 10^`decimals`, which a double would round. It is not negative, and has up to 18. */
RR_INLINE void rr_json_scaled(rr_json *json, const char *key, int64_t value, unsigned decimals) {
    rr_json_begin_value(json, key, 0);
    rr_json_append_scaled(json->out, value, decimals);
}

/* One or more members, or items, that another writer has written. */
static inline void rr_json_insert(rr_json *json, rr_bytes written) {
    memcpy(rr_json_begin_value(json, NULL, written.size), written.data, written.size);
}

/* Puts the next member or item, which must follow, on a line of its own. */
static inline void rr_json_new_line(rr_json *json) {
    *rr_json_begin_value(json, NULL, 1) = '\n';
    json->comma_due = false;
}

/* Ends the line where no comma belongs: after a whole document, or before a closing bracket. */
void rr_json_end_line(rr_json *json);

#endif
