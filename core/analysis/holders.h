/* Where other threads were while one thread waited for them. A site is a thread and a chain of calls on it;
 * the spans' `user` fields remember theirs. */
#ifndef RR_ANALYSIS_HOLDERS_H
#define RR_ANALYSIS_HOLDERS_H

#include "analysis/activity.h"
#include "base/map.h"

typedef struct {
    uint32_t parent; /* 0 for a thread */
    uint32_t name;   /* or the thread */
    int64_t gvl_ns;
    bool has_callees;
} rr_holder_stack;

/* Start with {.activities = ...}. Site 0 is nowhere. */
typedef struct {
    const rr_activities *activities;
    RR_ARRAY(rr_holder_stack) sites;
    rr_map sites_by_key;
    rr_map taken_at; /* when a lock was got, by track and depth */
} rr_holders;

/* `top` may be NULL. */
uint32_t rr_holders_site(rr_holders *holders, uint32_t thread, rr_span *top);

/* Charges a wait for the GVL to what `thread` is doing now. */
void rr_holders_gvl(rr_holders *holders, uint32_t thread, int64_t ns);

/* The deepest site that has most of the busiest thread's charges, or 0; and that thread's charges. Call once.
 */
uint32_t rr_holders_busiest(rr_holders *holders, int64_t *ns);

/* A trace does not say which lock a call takes, only when calls take and release one. Feed these two. */
void rr_holders_waited(rr_holders *holders, const rr_span *call, int64_t until);
/* Takes a span that has ended. If it released a lock, gives the time since which it held it; else -1. */
int64_t rr_holders_released(rr_holders *holders, const rr_span *span);

/* `thread "cache" in Cache#warm > Cache#refresh`, to be freed. Not escaped. */
char *rr_holders_describe(const rr_holders *holders, uint32_t site);

void rr_holders_free(rr_holders *holders);

#endif
