/* One process's threads and fibers, and the tracks that they are written on. For the replay, and for a flight
 * save, which sets it up. */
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
    rr_map ran_last;  /* number -> fiber number, for a thread that has no fiber here yet */
    rr_interner names;
    uint32_t state_names[RR_STATE_EXITED + 1]; /* plus one */
    bool full;                                 /* a limit was reached, and the trace says so */
} rr_thread_table;

/* Makes a fiber its thread's running one and the stream's stack. Fiber 0 is whichever ran last. False past
 * the limits on threads and tracks. */
bool rr_thread_table_use(rr_thread_table *table, int64_t time, uint32_t thread, uint32_t fiber);

/* Makes a fiber the stream's stack, and leaves it running or not as it was. */
bool rr_thread_table_use_track(rr_thread_table *table, int64_t time, uint32_t thread, uint32_t fiber);

/* Says which fiber a thread is running as the records begin. It adds neither to the file. */
void rr_thread_table_ran_last(rr_thread_table *table, uint32_t thread, uint32_t fiber);

uint32_t rr_thread_table_state_name(rr_thread_table *table, rr_thread_state state);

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

void rr_thread_table_free(rr_thread_table *table);

#endif
