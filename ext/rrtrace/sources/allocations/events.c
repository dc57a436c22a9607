#include "sources/allocations/events.h"

#include "capture/emit.h"
#include "capture/names.h"
#include "capture/rings.h"

/* The GVL guards it. A fiber's machine stack may have no room for so much. */
static uint8_t room[RR_MAX_DETAILS];

static void emit(uint32_t name, rr_details *details, uint64_t bytes, uint32_t weight, rr_bytes stack) {
    rr_details_int(details, "bytes", (int64_t)bytes);
    rr_details_int(details, "weight", weight);
    if (stack.size)
        rr_details_add(details, &(rr_detail){RR_DETAIL_STACK, rr_bytes_of("stack"), .bytes = stack});
    rr_emit(RR_RECORD_INSTANT, name, details);
}

void rr_emit_allocation(uint32_t name, uint64_t bytes, uint32_t weight, rr_bytes stack) {
    emit(name, &RR_DETAILS_IN(room), bytes, weight, stack);
}

void rr_emit_growth(uint32_t name, uint64_t bytes, uint32_t weight, rr_bytes stack) {
    static uint32_t growth;
    if (!growth) growth = rr_name_inline(RR_KIND_GROWTH);
    rr_details details = RR_DETAILS_IN(room);
    rr_details_name(&details, "name", name);
    emit(growth, &details, bytes, weight, stack);
}

void rr_census_add(rr_census *census, uint32_t name, uint32_t stack, uint64_t number, uint64_t bytes) {
    uint64_t key = (uint64_t)name << 32 | stack, place = rr_map_get(&census->by_key, key);
    if (!place) {
        *RR_PUSH(census->sites) = (rr_census_site){name, stack, .oldest = number};
        rr_map_set(&census->by_key, key, place = census->sites.count);
    }
    rr_census_site *site = &census->sites.items[place - 1];
    site->objects++;
    site->bytes += bytes;
    site->oldest = RR_MIN(site->oldest, number);
    site->newest = RR_MAX(site->newest, number);
}

static int largest_first(const void *left, const void *right) {
    const rr_census_site *a = left, *b = right;
    if (a->bytes != b->bytes) return a->bytes > b->bytes ? -1 : 1;
    return (a->oldest > b->oldest) - (a->oldest < b->oldest);
}

/* A census must not push the rest out of the flight recorder. The smallest sites become one. */
static void fit_in_ring(rr_census *census, const rr_interner *stacks) {
    enum { SHARE = 4, OTHER_DETAILS = 80 };
    const rr_region *region = rr_rings_current();
    if (!region || !region->header->overwrites || !census->sites.count) return;
    rr_census_site *sites = census->sites.items;
    qsort(sites, census->sites.count, sizeof *sites, largest_first);
    size_t kept = 0;
    for (uint64_t records = 0; kept < census->sites.count && records < region->sizes.side / SHARE; kept++)
        records += rr_message_records(rr_interned(stacks, sites[kept].stack).size + OTHER_DETAILS);
    if (kept == census->sites.count) return;
    rr_census_site rest = {
        .name = rr_name_intern(RR_KIND_ALLOCATION, rr_bytes_of("(smaller sites)"), (rr_bytes){0}, 0),
        .stack = UINT32_MAX};
    for (size_t at = kept; at < census->sites.count; at++) {
        rest.objects += sites[at].objects;
        rest.bytes += sites[at].bytes;
    }
    sites[kept] = rest;
    census->sites.count = kept + 1;
}

void rr_emit_census(rr_census *census, const rr_interner *stacks) {
    fit_in_ring(census, stacks);
    rr_details details = RR_DETAILS_IN(room);
    rr_details_int(&details, "sites", (int64_t)census->sites.count);
    rr_details_int(&details, "recorded", (int64_t)census->recorded);
    rr_bytes moment = rr_bytes_of(census->after_major_gc ? RR_CENSUS_AFTER_MAJOR_GC : "between GCs");
    rr_emit(RR_RECORD_INSTANT, rr_name_intern(RR_KIND_CENSUS, moment, (rr_bytes){0}, 0), &details);

    uint32_t retained = rr_name_inline(RR_KIND_RETAINED);
    for (size_t at = 0; at < census->sites.count; at++) {
        const rr_census_site *site = &census->sites.items[at];
        details = RR_DETAILS_IN(room);
        rr_details_name(&details, "name", site->name);
        rr_details_int(&details, "objects", (int64_t)site->objects);
        rr_details_int(&details, "oldest", (int64_t)site->oldest);
        rr_details_int(&details, "newest", (int64_t)site->newest);
        emit(retained, &details, site->bytes, census->weight,
             site->stack == UINT32_MAX ? (rr_bytes){0} : rr_interned(stacks, site->stack));
    }
    free(census->sites.items);
    rr_map_free(&census->by_key);
}
