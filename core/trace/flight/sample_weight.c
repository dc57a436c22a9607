#include "trace/flight/sample_weight.h"

#include "wire/details.h"

static bool is(const rr_detail *detail, rr_detail_type type, const char *label) {
    return detail->type == type && rr_bytes_equal(detail->label, rr_bytes_of(label));
}

rr_sample_weight rr_sample_weight_of(rr_bytes details) {
    rr_sample_weight weight = {0};
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);) {
        if (is(&detail, RR_DETAIL_INT, "weight_ns")) weight.ns = (uint64_t)RR_MAX(detail.number, 0);
        weight.suspended |= is(&detail, RR_DETAIL_TRUE, "suspended");
    }
    return weight;
}

rr_bytes rr_sample_with_weight(rr_bytes details, uint64_t ns, rr_buffer *room) {
    size_t size = details.size + 4 * (size_t)RR_VARINT_MAX; /* rr_details_add wants some to spare */
    rr_details weighed = {rr_buffer_reserve(room, size), 0, size};
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(details); rr_details_next(&cursor, &detail);) {
        if (is(&detail, RR_DETAIL_INT, "weight_ns")) detail.number = (int64_t)ns;
        rr_details_add(&weighed, &detail);
    }
    return rr_details_bytes(&weighed);
}
