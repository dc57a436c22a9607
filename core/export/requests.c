#include "export/requests.h"

#include "trace/read/walker.h"
#include "wire/details.h"

typedef struct {
    int64_t start;
    uint32_t track, depth;
} place;

static rr_bytes key_of(const place *place) {
    return (rr_bytes){(const uint8_t *)place, sizeof *place};
}

static bool is_request(const rr_detail *group) {
    rr_detail member;
    return group->type == RR_DETAIL_GROUP &&
           rr_details_find(group->bytes, "method", RR_DETAIL_TEXT, &member) &&
           rr_details_find(group->bytes, "path", RR_DETAIL_TEXT, &member);
}

static void on_leave(void *context, rr_span *span) {
    rr_requests *requests = context;
    if (!span->details.size || !rr_kind_has(requests->trace->names.items[span->name].kind, RR_TRAIT_USER))
        return;
    rr_detail group;
    for (rr_cursor cursor = rr_cursor_over(span->details); rr_details_next(&cursor, &group);) {
        if (!is_request(&group)) continue;
        uint32_t id = rr_intern(&requests->places, key_of(&(place){span->start, span->track, span->depth}));
        *RR_AT(requests->args_of_place, id) = rr_intern(&requests->args, group.bytes);
    }
}

void rr_requests_find(rr_requests *requests, rr_reading *reading) {
    const rr_trace *trace = reading->trace;
    requests->trace = trace;
    bool has_spans = false;
    for (size_t at = 0; at < trace->names.count; at++)
        has_spans |= trace->names.items[at].kind == RR_KIND_SPAN;
    if (has_spans) rr_reading_walk(reading, &(rr_visitor){.leave = on_leave}, requests);
}

rr_bytes rr_requests_args(const rr_requests *requests, const rr_slice *slice) {
    uint32_t id;
    if (!requests->args_of_place.count ||
        !rr_interner_find(&requests->places, key_of(&(place){slice->true_start, slice->track, slice->depth}),
                          &id))
        return (rr_bytes){0};
    return rr_interned(&requests->args, requests->args_of_place.items[id]);
}

void rr_requests_free(rr_requests *requests) {
    rr_interner_free(&requests->places);
    rr_interner_free(&requests->args);
    free(requests->args_of_place.items);
}
