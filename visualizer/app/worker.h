/* A thread that sleeps until another asks it to do its one job. Asking never waits for the job. */
#ifndef RR_APP_WORKER_H
#define RR_APP_WORKER_H

#include <pthread.h>
#include <stdbool.h>

typedef struct {
    bool (*job)(void); /* true to be run again at once */
    pthread_mutex_t lock;
    pthread_cond_t changed;
    pthread_t thread;
    bool asked, stopped;
} rr_worker;

#define RR_WORKER(function)                                                                                  \
    { .job = (function), .lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER }

void rr_worker_start(rr_worker *worker);

/* Any thread may call it at any time. A worker that is stopped does the job when it starts again. */
void rr_worker_ask(rr_worker *worker);

/* Waits for the job in hand. */
void rr_worker_stop(rr_worker *worker);

#endif
