/* One process's threads and fibers, and the tracks that they are written on. Private to the replay. */
#ifndef RR_ROSTER_H
#define RR_ROSTER_H

#include "base/map.h"
#include "trace/stream.h"
#include "wire/record.h"

typedef struct rr_roster_fiber {
    rr_stack stack;
    uint32_t number;
    struct rr_roster_fiber *next, **link; /* in its thread's list */
} rr_roster_fiber;

typedef struct {
    uint32_t number, id;
    bool exited;
    rr_stack states;
    rr_roster_fiber *current, *fibers;
} rr_roster_thread;

typedef struct {
    rr_stream *stream;
    RR_ARRAY(rr_roster_thread *) threads;
    rr_map thread_at; /* number -> place in `threads`, plus one */
    rr_map fiber_at;  /* thread and fiber numbers -> address */
    rr_map name_of;   /* number -> id in `names`, plus one */
    rr_interner names;
    uint32_t state_names[RR_STATE_EXITED + 1]; /* plus one */
    bool full;                                 /* a limit was reached, and the trace says so */
    bool keeps_fibers; /* ended ones are not freed, since they will be replayed again */
} rr_roster;

/* Makes a fiber its thread's running one and the stream's stack. Fiber 0 is whichever ran last. False past
 * the limits on threads and tracks. */
bool rr_roster_use(rr_roster *roster, int64_t time, uint32_t thread, uint32_t fiber);

/* Makes the thread's track of states the stream's stack. */
bool rr_roster_use_states(rr_roster *roster, int64_t time, uint32_t thread);

bool rr_roster_has_exited(const rr_roster *roster, uint32_t thread);
rr_roster_fiber *rr_roster_find(const rr_roster *roster, uint32_t thread, uint32_t fiber);

void rr_roster_set_state(rr_roster *roster, int64_t time, uint32_t thread, rr_thread_state state);

/* For a thread that makes a call: under M:N scheduling, the VM says nothing when a wait is over before it
 * began. */
void rr_roster_prove_running(rr_roster *roster, int64_t time, uint32_t thread);

void rr_roster_name_thread(rr_roster *roster, uint32_t thread, rr_bytes name);
void rr_roster_end_fiber(rr_roster *roster, int64_t time, uint32_t thread, uint32_t fiber);

/* Leaves a stack's open spans down to `depth`, with `flags`. */
void rr_roster_unwind(rr_roster *roster, rr_stack *stack, int64_t time, size_t depth, uint32_t flags);

/* Marks a thread that was already running when the trace began. */
void rr_roster_announce(rr_roster *roster, int64_t time, rr_roster_thread *thread);

void rr_roster_free(rr_roster *roster);

#endif
