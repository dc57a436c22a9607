#include "trace/flight/long_spans.h"

enum { CLASS_SHIFT = 21 };

static const float LEAST_SHARE = 0x1p-16F, SINKING = 0.9F;

static unsigned class_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits >> CLASS_SHIFT;
}

static float least_of(unsigned class) {
    uint32_t bits = class << CLASS_SHIFT;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static uint64_t whole(float value) {
    return value < 0x1p63F ? (uint64_t)value : (uint64_t)1 << 63;
}

static unsigned worth(const rr_long_spans *spans, const rr_kept *kept) {
    uint64_t age = spans->present > kept->end ? spans->present - kept->end : 1;
    return class_of((float)(kept->end - kept->start) / (float)age);
}

static void leave_out(rr_long_spans *spans, uint64_t length, uint64_t end) {
    uint64_t *until = &spans->left_out_until[class_of((float)length)];
    *until = RR_MAX(*until, end);
}

void rr_long_spans_begin(rr_long_spans *spans, uint64_t time, uint64_t present, uint64_t laps) {
    spans->share = RR_MAX(laps == spans->laps ? spans->share : spans->share * SINKING, LEAST_SHARE);
    spans->laps = laps;
    spans->present = present;
    spans->shortest = RR_MAX(whole(spans->share * (float)(present - time)), 1);
}

void rr_long_spans_end(rr_long_spans *spans, uint64_t time) {
    leave_out(spans, spans->shortest, time);
}

static void relieve(rr_long_spans *spans) {
    rr_store *store = &spans->store;
    memset(spans->bytes, 0, sizeof spans->bytes);
    for (const rr_kept *kept = NULL; (kept = rr_store_next(store, kept));)
        spans->bytes[worth(spans, kept)] += (uint32_t)rr_kept_size(kept);
    unsigned least = 0;
    for (size_t size = store->size; size > rr_store_relieved(store); least++) size -= spans->bytes[least];
    for (rr_kept *kept = NULL; (kept = rr_store_next(store, kept));) {
        if (worth(spans, kept) >= least) continue;
        leave_out(spans, kept->end - kept->start, kept->end);
        kept->type = RR_KEPT_NOTHING;
    }
    rr_store_compact(store);
    spans->share = RR_MIN(least_of(least), 1);
}

void rr_long_spans_add(rr_long_spans *spans, const rr_kept *kept, const uint8_t *start_details,
                       const uint8_t *end_details) {
    if (!rr_store_fits(&spans->store, kept)) relieve(spans);
    if (rr_store_fits(&spans->store, kept))
        rr_store_add(&spans->store, kept, start_details, end_details);
    else
        leave_out(spans, kept->end - kept->start, kept->end);
}

uint64_t rr_long_spans_complete_from(const rr_long_spans *spans, uint64_t since) {
    unsigned class = RR_SIZE_CLASSES;
    while (class && spans->left_out_until[class - 1] < RR_MAX(since, 1)) class --;
    return whole(least_of(class)) + 1;
}

void rr_long_spans_copy(rr_long_spans *to, const rr_long_spans *from, uint64_t since) {
    to->share = from->share;
    to->laps = from->laps;
    memcpy(to->left_out_until, from->left_out_until, sizeof to->left_out_until);
    rr_store_copy(&to->store, &from->store, since);
}
