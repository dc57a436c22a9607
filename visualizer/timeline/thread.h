/* The visualizer's other threads, and how they get the attention of the one that draws. */
#ifndef RR_TIMELINE_THREAD_H
#define RR_TIMELINE_THREAD_H

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "platform/wakeup.h"

/* Tells the window's thread that there is something new. */
typedef void (*rr_wake)(void);

/* Failure ends the process, as it does for memory. */
static inline pthread_t rr_thread_start(void *(*run)(void *context), void *context) {
    pthread_t thread;
    int failure = rr_thread_create(&thread, run, context);
    if (!failure) return thread;
    rr_say("cannot start a thread: %s", strerror(failure));
    exit(EXIT_FAILURE);
}

#endif
