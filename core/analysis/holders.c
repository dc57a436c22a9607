#include "analysis/holders.h"

#include "analysis/describe.h"
#include "analysis/origin.h"

enum { MOST_SITES = 1 << 20, NEAREST_LOCK = 8 };

/* A recursive call shares its caller's site, as all calls do past the limit. */
static uint32_t site_below(rr_holders *holders, uint32_t parent, uint32_t name) {
    uint64_t key = (uint64_t)parent << 32 | name;
    uint32_t site = (uint32_t)rr_map_get(&holders->sites_by_key, key);
    if (site) return site;
    bool recursive =
        parent && holders->sites.items[parent].parent && holders->sites.items[parent].name == name;
    if (recursive || (parent && holders->sites.count >= MOST_SITES)) return parent;
    site = (uint32_t)RR_MAX(holders->sites.count, 1);
    *RR_AT(holders->sites, site) = (rr_holder_stack){.parent = parent, .name = name};
    holders->sites.items[parent].has_callees = true;
    rr_map_set(&holders->sites_by_key, key, site);
    return site;
}

uint32_t rr_holders_site(rr_holders *holders, uint32_t thread, rr_span *top) {
    top = rr_activities_call(holders->activities, top);
    if (!top) return site_below(holders, 0, thread);
    rr_span *span = top;
    while (!span->user && span->depth) span--;
    if (!span->user) span->user = site_below(holders, site_below(holders, 0, thread), span->name);
    for (; span < top; span++) span[1].user = site_below(holders, (uint32_t)span->user, span[1].name);
    return (uint32_t)top->user;
}

void rr_holders_gvl(rr_holders *holders, uint32_t thread, int64_t ns) {
    uint32_t track = holders->activities->threads[thread].track;
    uint32_t site =
        rr_holders_site(holders, thread, track == RR_NOBODY ? NULL : holders->activities->tops[track]);
    holders->sites.items[site].gvl_ns += ns;
}

uint32_t rr_holders_busiest(rr_holders *holders, int64_t *ns) {
    rr_holder_stack *sites = holders->sites.items;
    uint32_t busiest = 0;
    *ns = 0;
    /* A site always comes after its parent. */
    for (size_t at = holders->sites.count; at-- > 1;) {
        if (sites[at].parent) {
            sites[sites[at].parent].gvl_ns += sites[at].gvl_ns;
        } else if (sites[at].gvl_ns > *ns) {
            busiest = (uint32_t)at;
            *ns = sites[at].gvl_ns;
        }
    }
    for (size_t at = busiest; busiest && at < holders->sites.count; at++)
        if (sites[at].parent == busiest && sites[at].gvl_ns > *ns / 2) busiest = (uint32_t)at;
    if (!busiest || sites[busiest].parent) return busiest;
    /* The thread ran a block of its own, or a method that the trace lacks: its largest callee is still a
     * clue. */
    uint32_t thread = busiest;
    for (size_t at = thread; at < holders->sites.count; at++)
        if (sites[at].parent == thread && (busiest == thread || sites[at].gvl_ns > sites[busiest].gvl_ns))
            busiest = (uint32_t)at;
    return sites[busiest].gvl_ns > *ns / 10 ? busiest : thread;
}

static uint64_t key_of(const rr_span *span, uint32_t depth) {
    return (uint64_t)span->track << 32 | depth;
}

void rr_holders_waited(rr_holders *holders, const rr_span *call, int64_t until) {
    if (holders->activities->roles[call->name] == RR_ROLE_SYNCHRONIZE)
        rr_map_set(&holders->taken_at, key_of(call, call->depth), (uint64_t)until);
}

/* A condition variable gives its lock up while it sleeps. */
static void retake(rr_holders *holders, const rr_span *sleep) {
    for (uint32_t up = 1; up <= RR_MIN(sleep->depth, NEAREST_LOCK); up++)
        rr_holders_waited(holders, sleep - up, sleep->end);
    rr_map_set(&holders->taken_at, key_of(sleep, UINT32_MAX), (uint64_t)sleep->end);
}

int64_t rr_holders_released(rr_holders *holders, const rr_span *span) {
    const rr_activities *activities = holders->activities;
    switch (activities->roles[span->name]) {
    case RR_ROLE_SYNCHRONIZE: {
        int64_t taken_at = (int64_t)rr_map_get(&holders->taken_at, key_of(span, span->depth));
        rr_map_set(&holders->taken_at, key_of(span, span->depth), 0);
        return RR_MAX(taken_at, span->start);
    }
    case RR_ROLE_UNLOCK: return (int64_t)rr_map_get(&holders->taken_at, key_of(span, UINT32_MAX));
    case RR_ROLE_LOCK: rr_map_set(&holders->taken_at, key_of(span, UINT32_MAX), (uint64_t)span->end); break;
    case RR_ROLE_WAITER:
        if (strcmp(activities->trace->names.items[span->name].text, "Thread::Mutex#sleep") == 0)
            retake(holders, span);
        break;
    default: break;
    }
    return -1;
}

/* Names the innermost method and the two nearest of the application's own. A method in C that only yields,
 * like Integer#times, is named if there is nothing better. */
char *rr_holders_describe(const rr_holders *holders, uint32_t site) {
    const rr_trace *trace = holders->activities->trace;
    const rr_holder_stack *sites = holders->sites.items;
    const char *chain[3] = {sites[site].parent ? trace->names.items[sites[site].name].text : NULL};
    size_t count = 0, own = 0;
    bool innermost = !sites[site].has_callees;
    for (; sites[site].parent; site = sites[site].parent, innermost = false) {
        const rr_name *name = &trace->names.items[sites[site].name];
        rr_origin_kind origin = rr_origin_of(name->path).kind;
        bool is_own = rr_kind_has(name->kind, RR_TRAIT_USER) || origin == RR_ORIGIN_APPLICATION;
        if (own == 2 || (count && chain[count - 1] == name->text)) continue;
        if (is_own || (count == 0 && (innermost || origin != RR_ORIGIN_CORE))) chain[count++] = name->text;
        own += is_own;
    }
    if (count == 0 && chain[0]) count = 1;
    rr_buffer text = {0};
    rr_mention_thread(&text, &trace->threads.items[sites[site].name]);
    for (const char *joint = " in "; count; joint = " > ")
        rr_buffer_printf(&text, "%s%s", joint, chain[--count]);
    rr_buffer_terminated(&text);
    return (char *)text.data;
}

void rr_holders_free(rr_holders *holders) {
    free(holders->sites.items);
    rr_map_free(&holders->sites_by_key);
    rr_map_free(&holders->taken_at);
}
