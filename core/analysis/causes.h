/* Two calls of one method, taken apart into one tree. Every nanosecond of each lands in exactly one leaf, and
 * a callee is the sum of what is inside it. GC, waits for the GVL and stalls hang from the root, whichever
 * callee they fell in, because that callee is not to blame for them. */
#ifndef RR_ANALYSIS_CAUSES_H
#define RR_ANALYSIS_CAUSES_H

#include "analysis/hotspots.h"
#include "base/map.h"
#include "trace/read/reading.h"

typedef struct {
    uint64_t number; /* among the method's outermost calls, from 1, as a walk enters them */
    int64_t start, duration;
    uint32_t name, track, flags;
} rr_call;

typedef enum {
    RR_CAUSE_CALLEE,
    RR_CAUSE_SELF,
    RR_CAUSE_SYSCALL,
    RR_CAUSE_LOCK,
    RR_CAUSE_SUSPENDED, /* blocked in nothing that the trace shows */
    RR_CAUSE_AWAY,      /* its fiber was switched out */
    RR_CAUSE_GC,
    RR_CAUSE_GVL,
    RR_CAUSE_STALL,
} rr_cause_type;

enum { RR_SLOWEST, RR_MEDIAN };

typedef struct {
    rr_cause_type type;
    uint32_t name; /* of the callee, system call, GC or stall */
    uint32_t parent, depth;
    uint32_t first_inside, next; /* largest first; 0 ends the list */
    int64_t ns[2];               /* in the slowest call and in the median one */
    uint64_t calls[2];
    /* For own time or a wait, the samples that fell in it. For a user's span, the stacks that it began on. */
    rr_stack_times stacks;

    /* These describe the slowest call alone. */
    rr_buffer details; /* of the longest system call or GC pause */
    int64_t longest_ns;
    char *held_by;   /* who had the GVL or the lock, or ran the GC in another thread; or NULL */
    int64_t held_ns; /* for how much of the wait */
    uint32_t holder; /* private */
} rr_cause;

typedef struct {
    RR_ARRAY(rr_cause) all; /* the first is the method itself */
    bool gvl_inferred;
} rr_causes;

static inline int64_t rr_cause_extra_ns(const rr_cause *cause) {
    return cause->ns[RR_SLOWEST] - cause->ns[RR_MEDIAN];
}

/* `is_method` marks the method's names; where it calls itself, the inner call counts as part of the outer.
 * `median` may be NULL. */
void rr_causes_collect(rr_causes *causes, rr_reading *reading, const bool *is_method, const rr_call *slowest,
                       const rr_call *median);

/* The sum of the root's causes that made the slowest call slower: what a share is a share of. */
int64_t rr_causes_growth_ns(const rr_causes *causes);

/* The lines that samples put a cause's time on. For a callee, these are of all the running time inside it. */
rr_hotspots rr_causes_sampled(const rr_causes *causes, const rr_frames *frames, const rr_cause *cause);

/* The user's lines that a span was begun from, with exact times. Empty for any other cause. */
rr_hotspots rr_causes_begun_at(const rr_frames *frames, const rr_cause *cause);

void rr_causes_free(rr_causes *causes);

#endif
