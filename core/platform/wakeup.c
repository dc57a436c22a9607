#include "platform/wakeup.h"

#include <signal.h>
#include <time.h>

#include "platform/clock.h"

int rr_thread_create(pthread_t *thread, void *(*run)(void *), void *argument) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 8 << 20);
    int failure = pthread_create(thread, &attributes, run, argument);
    pthread_attr_destroy(&attributes);
    return failure;
}

int rr_thread_start_unseen(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int failure = rr_thread_create(thread, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static struct timespec timespec_of(int64_t ns) {
    return (struct timespec){ns / (1000 * RR_MS), ns % (1000 * RR_MS)};
}

#ifdef __APPLE__
static void init_condition(pthread_cond_t *condition) {
    pthread_cond_init(condition, NULL);
}

static void wait_for(rr_wakeup *wakeup, int64_t ns) {
    struct timespec length = timespec_of(ns);
    pthread_cond_timedwait_relative_np(&wakeup->condition, &wakeup->lock, &length);
}
#else
static void init_condition(pthread_cond_t *condition) {
    pthread_condattr_t attributes;
    pthread_condattr_init(&attributes);
    pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
    pthread_cond_init(condition, &attributes);
    pthread_condattr_destroy(&attributes);
}

static void wait_for(rr_wakeup *wakeup, int64_t ns) {
    struct timespec end = timespec_of(rr_clock_monotonic_ns() + ns);
    pthread_cond_timedwait(&wakeup->condition, &wakeup->lock, &end);
}
#endif

void rr_wakeup_init(rr_wakeup *wakeup) {
    pthread_mutex_init(&wakeup->lock, NULL);
    init_condition(&wakeup->condition);
    wakeup->signalled = false;
}

void rr_wakeup_wait(rr_wakeup *wakeup, int64_t ns) {
    pthread_mutex_lock(&wakeup->lock);
    if (!wakeup->signalled && ns > 0) wait_for(wakeup, ns);
    wakeup->signalled = false;
    pthread_mutex_unlock(&wakeup->lock);
}

void rr_wakeup_signal(rr_wakeup *wakeup) {
    pthread_mutex_lock(&wakeup->lock);
    wakeup->signalled = true;
    pthread_mutex_unlock(&wakeup->lock);
    pthread_cond_signal(&wakeup->condition);
}
