#include "wire/details.h"

#include "base/text.h"

static const char ELLIPSIS[] = "…";
enum { ELLIPSIS_SIZE = sizeof ELLIPSIS - 1, LABEL_MAX = 255, FRAMES_MAX = 1024 };

static uint8_t *put(uint8_t *to, const void *bytes, size_t size) {
    if (size) memcpy(to, bytes, size);
    return to + size;
}

void rr_details_add(rr_details *details, const rr_detail *detail) {
    rr_bytes label = rr_utf8_prefix(detail->label, LABEL_MAX);
    size_t fixed = details->size + 2 + label.size + RR_VARINT_MAX + ELLIPSIS_SIZE;
    if (fixed > details->capacity) return;
    bool cut = detail->bytes.size > details->capacity - fixed;
    if (cut && detail->type != RR_DETAIL_TEXT) return;

    uint8_t *to = details->data + details->size;
    *to++ = (uint8_t)detail->type;
    *to++ = (uint8_t)label.size;
    to = put(to, label.data, label.size);
    if (detail->type == RR_DETAIL_INT) {
        to = rr_varint_put(to, rr_zigzag(detail->number));
    } else if (detail->type == RR_DETAIL_NAME) {
        to = rr_varint_put(to, (uint64_t)detail->number);
    } else if (detail->type == RR_DETAIL_FLOAT) {
        to = put(to, &detail->real, sizeof detail->real);
    } else if (detail->type >= RR_DETAIL_TEXT) {
        rr_bytes bytes = cut ? rr_utf8_prefix(detail->bytes, details->capacity - fixed) : detail->bytes;
        size_t ending = cut ? ELLIPSIS_SIZE : 0;
        to = put(put(rr_varint_put(to, bytes.size + ending), bytes.data, bytes.size), ELLIPSIS, ending);
    }
    details->size = (size_t)(to - details->data);
}

void rr_details_int(rr_details *details, const char *label, int64_t value) {
    rr_details_add(details, &(rr_detail){RR_DETAIL_INT, rr_bytes_of(label), .number = value});
}

void rr_details_text(rr_details *details, const char *label, rr_bytes text) {
    rr_details_add(details, &(rr_detail){RR_DETAIL_TEXT, rr_bytes_of(label), .bytes = text});
}

void rr_details_name(rr_details *details, const char *label, uint32_t name) {
    rr_details_add(details, &(rr_detail){RR_DETAIL_NAME, rr_bytes_of(label), .number = name});
}

void rr_details_frames(rr_details *details, const char *label, const uint32_t *names, size_t count) {
    uint8_t list[FRAMES_MAX + RR_VARINT_MAX];
    uint8_t *to = list;
    for (size_t at = 0; at < count && to < list + FRAMES_MAX; at++) to = rr_varint_put(to, names[at]);
    rr_details_add(details,
                   &(rr_detail){RR_DETAIL_FRAMES, rr_bytes_of(label), .bytes = {list, (size_t)(to - list)}});
}

uint32_t rr_detail_stack(const rr_detail *detail) {
    rr_cursor cursor = rr_cursor_over(detail->bytes);
    return rr_cursor_below(&cursor, UINT32_MAX);
}

static bool read_entry(rr_cursor *cursor, rr_detail *detail) {
    if (!rr_cursor_more(cursor)) return false;
    rr_bytes head = rr_cursor_take(cursor, 2);
    if (!head.data) return false;
    *detail = (rr_detail){.type = head.data[0], .label = rr_cursor_take(cursor, head.data[1])};
    if (detail->type == RR_DETAIL_INT) {
        detail->number = rr_unzigzag(rr_cursor_varint(cursor));
    } else if (detail->type == RR_DETAIL_NAME) {
        detail->number = rr_cursor_below(cursor, UINT32_MAX);
    } else if (detail->type == RR_DETAIL_FLOAT) {
        rr_bytes real = rr_cursor_take(cursor, sizeof detail->real);
        put((uint8_t *)&detail->real, real.data, real.size);
    } else if (detail->type >= RR_DETAIL_TEXT) {
        detail->bytes = rr_cursor_sized(cursor);
    }
    return !cursor->failed;
}

bool rr_details_next(rr_cursor *cursor, rr_detail *detail) {
    while (read_entry(cursor, detail))
        if (detail->type < RR_DETAIL_TYPES) return true;
    return false;
}

bool rr_details_find(rr_bytes details, const char *label, rr_detail_type type, rr_detail *detail) {
    rr_bytes wanted = rr_bytes_of(label);
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, detail);)
        if (detail->type == type && rr_bytes_equal(detail->label, wanted)) return true;
    *detail = (rr_detail){0};
    return false;
}
