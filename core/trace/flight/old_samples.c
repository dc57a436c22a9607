#include "trace/flight/old_samples.h"

#include "base/random.h"
#include "platform/clock.h"

static const float LEAST_SHARE = 0x1p-12F, MOST_SHARE = 0.5F, RISING = 1.25F;

static bool alike(const rr_kept *a, const rr_kept *b) {
    return a->thread == b->thread && a->fiber == b->fiber && a->suspended == b->suspended;
}

/* Returns how many bytes that frees. */
static size_t join(rr_old_samples *samples, uint64_t present, uint64_t rate) {
    size_t freed = 0;
    memset(samples->groups, 0, sizeof samples->groups);
    for (rr_kept *kept = NULL; (kept = rr_store_next(&samples->store, kept));) {
        if (kept->type == RR_KEPT_NOTHING) continue;
        size_t place = ((size_t)kept->thread * 37 + kept->fiber) * 2 + kept->suspended;
        struct rr_sample_group *group = &samples->groups[place % RR_COUNT(samples->groups)];
        uint64_t reach = (uint64_t)(samples->share * (float)(present - RR_MIN(kept->end, present)));
        rr_kept *chosen = group->chosen;
        uint64_t sum = chosen ? chosen->weight_ns + kept->weight_ns : 0;
        if (!chosen || !alike(chosen, kept) || kept->end - group->began > reach ||
            sum > rr_clock_ns_of(reach, rate)) {
            *group = (struct rr_sample_group){kept, kept->end};
            continue;
        }
        if (rr_random_below(&samples->random, sum) < kept->weight_ns) group->chosen = kept;
        rr_kept *gone = group->chosen == kept ? chosen : kept;
        group->chosen->weight_ns = sum;
        group->chosen->end = kept->end;
        gone->type = RR_KEPT_NOTHING;
        freed += rr_kept_size(gone);
    }
    return freed;
}

/* Where each fiber has few samples, joining is not enough, and the oldest go. */
static void relieve(rr_old_samples *samples, uint64_t present, uint64_t rate) {
    enum { MOST_PASSES = 12 };
    rr_store *store = &samples->store;
    size_t size = store->size;
    samples->share = RR_MAX(samples->share / RISING / RISING, LEAST_SHARE);
    for (int pass = 0; pass < MOST_PASSES && size > rr_store_relieved(store); pass++) {
        samples->share = RR_MIN(samples->share * (pass < MOST_PASSES / 2 ? RISING : 4), MOST_SHARE);
        size -= join(samples, present, rate);
    }
    for (rr_kept *kept = NULL; size > rr_store_relieved(store) && (kept = rr_store_next(store, kept));) {
        if (kept->type == RR_KEPT_NOTHING) continue;
        kept->type = RR_KEPT_NOTHING;
        size -= rr_kept_size(kept);
        samples->left_out_until = RR_MAX(samples->left_out_until, kept->end);
    }
    rr_store_compact(store);
}

void rr_old_samples_add(rr_old_samples *samples, const rr_kept *kept, const uint8_t *details,
                        uint64_t present, uint64_t rate) {
    if (!rr_store_fits(&samples->store, kept)) relieve(samples, present, rate);
    if (rr_store_fits(&samples->store, kept))
        rr_store_add(&samples->store, kept, details, NULL);
    else
        samples->left_out_until = kept->end;
}

void rr_old_samples_copy(rr_old_samples *to, const rr_old_samples *from, uint64_t since) {
    to->share = from->share;
    to->left_out_until = from->left_out_until;
    rr_store_copy(&to->store, &from->store, since);
}
