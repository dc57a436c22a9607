/* Which thread and fiber is running. Both are numbered from 1 in each epoch (emit.h). */
#ifndef RR_CAPTURE_CONTEXT_H
#define RR_CAPTURE_CONTEXT_H

#include <ruby.h>
#include <stdbool.h>
#include <stdint.h>

#include "trace/ingest/flight.h"

/* What a native thread knows of the Ruby thread that it is running. */
typedef struct {
    uint32_t epoch, thread;
    uint32_t fiber; /* 0 if unknown */
} rr_context;

/* The initial-exec model makes this one load, with no allocation, so signal handlers may use it. */
extern __thread rr_context rr_native_context __attribute__((tls_model("initial-exec")));

/* For any thread at any time. A thread that Ruby does not know is numbered too. */
rr_context rr_context_native(void);

/* Exact. Needs the GVL and may allocate. */
rr_context rr_context_ruby(void);

bool rr_in_main_ractor(void);

/* What is kept on a Fiber, out of the program's sight. */
typedef struct {
    rr_context context;
    rr_flight_start reset_point; /* all zero until it is set */
    unsigned untraced;           /* while not 0, rrtrace's own code is running and its calls are left out */
} rr_fiber;

/* The current one. Needs the GVL and may allocate. */
rr_fiber *rr_context_fiber(void);

/* Runs `work` with the current fiber's calls left out of the trace. */
VALUE rr_untraced(VALUE (*work)(VALUE), VALUE argument);

/* A Ruby thread's number. Before Ruby 3.3 it is 0 until the thread has been seen to run. */
uint32_t rr_context_number_of(VALUE thread);

/* This native thread now runs that Ruby thread, or a new one if `thread` is 0. */
void rr_context_enter_thread(uint32_t thread);

void rr_context_new_epoch(void);

#endif
