/* What each thread is doing at each moment of a walk: running, waiting for the GVL, blocked, or collecting.
 * It joins a thread's states with the top of its stack. Feed it every event from a walker's callbacks.
 *
 * Ruby 3.1 does not tell when a thread wants the GVL. There, a thread that is in no blocking call while
 * another thread runs is taken to be waiting for it. */
#ifndef RR_ANALYSIS_ACTIVITY_H
#define RR_ANALYSIS_ACTIVITY_H

#include "trace/read/walker.h"

typedef enum {
    RR_ACTIVITY_RUNNING,
    RR_ACTIVITY_GVL_WAIT,
    RR_ACTIVITY_BLOCKED, /* in a system call, or without the GVL and not wanting it */
    RR_ACTIVITY_GC,
    RR_ACTIVITY_STALL, /* waiting for the tracer */
    RR_ACTIVITIES
} rr_activity;

/* What a name means for its thread. */
typedef enum {
    RR_ROLE_PLAIN,
    RR_ROLE_SYNCHRONIZE, /* takes a lock, holds it for a block and lets it go */
    RR_ROLE_LOCK,
    RR_ROLE_UNLOCK,
    RR_ROLE_WAITER, /* a method that does little but wait */
    RR_ROLE_SYSCALL,
    RR_ROLE_POLL,
    RR_ROLE_CONDITION, /* the wait that Ruby uses for sleep, locks and the GVL alike */
    RR_ROLE_GC,
    RR_ROLE_STALL,
    RR_ROLE_RUNNING,
    RR_ROLE_READY,
    RR_ROLE_SUSPENDED,
} rr_role;

#define RR_NOBODY UINT32_MAX

#define RR_GVL_INFERRED "This trace has no GVL events, so GVL waits are inferred from which thread ran."

typedef struct {
    rr_activity activity;
    uint32_t track; /* its current fiber's, or RR_NOBODY */
    int64_t since;

    rr_role state; /* the rest is private */
    bool woken;
    int64_t gc_before;
} rr_thread_activity;

typedef struct {
    uint32_t holder;    /* the thread that has the GVL, or RR_NOBODY */
    uint32_t collector; /* the track on which GC is running, or RR_NOBODY */
    bool inferred;      /* the trace has no GVL events */

    int64_t now, gc_ns; /* private */
} rr_process_activity;

/* A time in which a thread did not run, from its `since` on, with `top` as its innermost span. `gc_ns` is
 * the part of a wait for the GVL in which the holder was collecting. */
typedef void rr_wait_callback(void *context, const rr_thread_activity *thread, rr_span *top, int64_t ns,
                              int64_t gc_ns);

typedef struct {
    const rr_trace *trace;
    uint8_t *roles; /* rr_role by name */
    rr_span **tops; /* by track: its innermost open span, or NULL */
    rr_thread_activity *threads;
    rr_process_activity *processes;
    bool sees_c_calls;

    uint32_t quiet_track; /* private: plain calls on this track change nobody's activity */
    rr_wait_callback *on_wait;
    void *context;
} rr_activities;

/* The trace must not be refreshed until rr_activities_free. */
void rr_activities_init(rr_activities *all, const rr_trace *trace, rr_wait_callback *on_wait, void *context);
void rr_activities_free(rr_activities *all);

void rr_activities_change(rr_activities *all, rr_span *span, bool entering);

/* Whether entering or leaving the span only moves the top of its stack. */
RR_INLINE bool rr_activities_quiet(const rr_activities *all, const rr_span *span) {
    return RR_LIKELY(span->track == all->quiet_track && all->roles[span->name] == RR_ROLE_PLAIN);
}

RR_INLINE void rr_activities_enter(rr_activities *all, rr_span *span) {
    if (rr_activities_quiet(all, span))
        all->tops[span->track] = span;
    else
        rr_activities_change(all, span, true);
}

/* The span's last wait has been reported when this returns. */
RR_INLINE void rr_activities_leave(rr_activities *all, rr_span *span) {
    if (rr_activities_quiet(all, span))
        all->tops[span->track] = span->depth ? span - 1 : NULL;
    else
        rr_activities_change(all, span, false);
}

/* The walker may have moved the stack to make room for the instant. */
RR_INLINE void rr_activities_instant(rr_activities *all, rr_span *span) {
    if (span->depth) all->tops[span->track] = span - 1;
}

void rr_activities_pause(rr_activities *all, uint32_t track, int64_t time, bool paused);

/* The nearest span at or below `top` that is no system call, GC or stall; or NULL. */
rr_span *rr_activities_call(const rr_activities *all, rr_span *top);

/* The nearest span of this role among the system calls, GC and stalls at the top of a stack; or NULL. */
rr_span *rr_activities_leaf(const rr_activities *all, rr_span *top, rr_role role);

/* Whether `call`, which may be NULL, asks for a lock and has run nothing under it yet. */
bool rr_activities_locking(const rr_activities *all, const rr_span *call);

#endif
