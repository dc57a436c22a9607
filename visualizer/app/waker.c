#include "app/waker.h"

#include "timeline/thread.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_t thread;
static bool rung, stopped;

static void *run(void *window) {
    pthread_mutex_lock(&lock);
    while (!stopped) {
        if (!rung) {
            pthread_cond_wait(&changed, &lock);
            continue;
        }
        rung = false;
        pthread_mutex_unlock(&lock);
        ((const rr_window *)window)->wake();
        pthread_mutex_lock(&lock);
    }
    pthread_mutex_unlock(&lock);
    return NULL;
}

static void set(bool *flag) {
    pthread_mutex_lock(&lock);
    *flag = true;
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

void rr_waker_start(const rr_window *window) {
    thread = rr_thread_start(run, (void *)window);
}

void rr_waker_ring(void) {
    set(&rung);
}

void rr_waker_stop(void) {
    set(&stopped);
    pthread_join(thread, NULL);
}
