/* The little that every part of the extension shares. Any thread or signal handler may read it. */
#ifndef RR_STATE_H
#define RR_STATE_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/thread_local.h"

/* Whether events are being recorded now. One load. */
extern atomic_bool rr_recording;

static inline bool rr_is_recording(void) {
    return atomic_load_explicit(&rr_recording, memory_order_relaxed);
}

/* Changes with each start and in each forked child. A span's LEAVE belongs only in the epoch of its ENTER. */
extern uint32_t rr_epoch;

/* For when the process is about to end without its exit handlers. Set once, as the extension loads. */
extern void (*rr_before_vanishing)(void);

/* Which thread and fiber is running. Both are numbered from 1 in each epoch. */
typedef struct {
    uint32_t epoch, thread;
    uint32_t fiber; /* 0 if unknown */
} rr_context;

/* What a native thread knows of the Ruby thread that it is running. */
extern RR_THREAD_LOCAL rr_context rr_native_context;

#endif
