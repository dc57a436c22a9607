/* Which thread and fiber is running. Both are numbered from 1 in each epoch (emit.h). */
#ifndef RR_CONTEXT_H
#define RR_CONTEXT_H

#include <ruby.h>
#include <stdbool.h>
#include <stdint.h>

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

/* A place in the rings. */
typedef struct {
    uint64_t calls, side, ticks;
} rr_position;

/* Where the current fiber's saves begin: all zero until it is set. Needs the GVL and may allocate. */
rr_position *rr_context_reset_point(void);

/* For threads.c. */
uint32_t rr_context_number_of(VALUE thread, bool assign);
void rr_context_enter_thread(uint32_t thread);
void rr_context_new_thread(void);
void rr_context_new_epoch(void);

#endif
