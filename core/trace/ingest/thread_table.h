/* One process's threads and fibers, and the tracks that they are written on. Private to the replay. */
#ifndef RR_TRACE_INGEST_THREAD_TABLE_H
#define RR_TRACE_INGEST_THREAD_TABLE_H

#include "base/map.h"
#include "trace/write/stream.h"
#include "wire/record.h"

typedef struct rr_live_fiber {
    rr_stack stack;
    uint32_t number;
    struct rr_live_fiber *next, **link; /* in its thread's list */
} rr_live_fiber;

typedef struct {
    uint32_t number, id;
    bool exited;
    rr_stack states;
    rr_live_fiber *current, *fibers;
} rr_live_thread;

typedef struct {
    rr_stream *stream;
    RR_ARRAY(rr_live_thread *) threads;
    rr_map thread_at; /* number -> place in `threads`, plus one */
    rr_map fiber_at;  /* thread and fiber numbers -> address */
    rr_map name_of;   /* number -> id in `names`, plus one */
    rr_interner names;
    uint32_t state_names[RR_STATE_EXITED + 1]; /* plus one */
    bool full;                                 /* a limit was reached, and the trace says so */
    bool keeps_fibers; /* ended ones are not freed, since they will be replayed again */
} rr_thread_table;

/* Makes a fiber its thread's running one and the stream's stack. Fiber 0 is whichever ran last. False past
 * the limits on threads and tracks. */
bool rr_thread_table_use(rr_thread_table *table, int64_t time, uint32_t thread, uint32_t fiber);

/* Makes the thread's track of states the stream's stack. */
bool rr_thread_table_use_states(rr_thread_table *table, int64_t time, uint32_t thread);

bool rr_thread_table_has_exited(const rr_thread_table *table, uint32_t thread);
rr_live_fiber *rr_thread_table_find(const rr_thread_table *table, uint32_t thread, uint32_t fiber);

void rr_thread_table_set_state(rr_thread_table *table, int64_t time, uint32_t thread, rr_thread_state state);

/* For a thread that makes a call: under M:N scheduling, the VM says nothing when a wait is over before it
 * began. */
void rr_thread_table_prove_running(rr_thread_table *table, int64_t time, uint32_t thread);

void rr_thread_table_name_thread(rr_thread_table *table, uint32_t thread, rr_bytes name);
void rr_thread_table_end_fiber(rr_thread_table *table, int64_t time, uint32_t thread, uint32_t fiber);

/* Leaves a stack's open spans down to `depth`, with `flags`. */
void rr_thread_table_unwind(rr_thread_table *table, rr_stack *stack, int64_t time, size_t depth,
                            uint32_t flags);

/* Cuts the open spans of all fibers, and the threads' states too if `states`. */
void rr_thread_table_cut(rr_thread_table *table, int64_t time, bool states);

/* Marks a thread that was already running when the trace began. */
void rr_thread_table_announce(rr_thread_table *table, int64_t time, rr_live_thread *thread);

void rr_thread_table_free(rr_thread_table *table);

#endif
