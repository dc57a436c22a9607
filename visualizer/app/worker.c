#include "app/worker.h"

#include "timeline/thread.h"

static void *run(void *context) {
    rr_worker *worker = context;
    pthread_mutex_lock(&worker->lock);
    while (!worker->stopped) {
        if (!worker->asked) {
            pthread_cond_wait(&worker->changed, &worker->lock);
            continue;
        }
        worker->asked = false;
        pthread_mutex_unlock(&worker->lock);
        bool again = worker->job();
        pthread_mutex_lock(&worker->lock);
        worker->asked |= again;
    }
    pthread_mutex_unlock(&worker->lock);
    return NULL;
}

static void set(rr_worker *worker, bool *flag) {
    pthread_mutex_lock(&worker->lock);
    *flag = true;
    pthread_cond_signal(&worker->changed);
    pthread_mutex_unlock(&worker->lock);
}

void rr_worker_start(rr_worker *worker) {
    worker->stopped = false;
    worker->thread = rr_thread_start(run, worker);
}

void rr_worker_ask(rr_worker *worker) {
    set(worker, &worker->asked);
}

void rr_worker_stop(rr_worker *worker) {
    set(worker, &worker->stopped);
    pthread_join(worker->thread, NULL);
}
