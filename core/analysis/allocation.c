#include "analysis/allocation.h"

#include "wire/details.h"

/* A forged figure must not overflow the products and sums. */
static uint64_t at_most(const rr_detail *detail, unsigned bits) {
    return (uint64_t)RR_MIN(RR_MAX(detail->number, 0), (int64_t)1 << bits);
}

bool rr_allocation_read(const rr_trace *trace, const rr_span *instant, rr_kind kind,
                        rr_allocation *allocation) {
    if (trace->names.items[instant->name].kind != kind) return false;
    rr_allocation read = {.objects = kind == RR_KIND_ALLOCATION};
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(instant->details); rr_details_next(&cursor, &detail);) {
        if (detail.type == RR_DETAIL_STACK) read.stack = rr_detail_stack(&detail);
        if (detail.type != RR_DETAIL_INT) continue;
        if (rr_bytes_equal(detail.label, rr_bytes_of("bytes"))) read.bytes = at_most(&detail, 40);
        if (rr_bytes_equal(detail.label, rr_bytes_of("weight"))) read.weight = at_most(&detail, 20);
        if (rr_bytes_equal(detail.label, rr_bytes_of("objects"))) read.objects = at_most(&detail, 36);
    }
    *allocation = (rr_allocation){rr_trace_stack(trace, read.stack) ? read.stack : 0, read.weight,
                                  read.objects * read.weight, read.bytes * read.weight};
    return read.weight != 0;
}

bool rr_has_allocations(const rr_trace *trace) {
    for (size_t at = 0; at < trace->names.count; at++) {
        rr_kind kind = trace->names.items[at].kind;
        if (kind == RR_KIND_ALLOCATION || kind == RR_KIND_CENSUS) return true;
    }
    return false;
}
