#include "save/background.h"

#include <stdlib.h>
#include <unistd.h>

#include "platform/wakeup.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static rr_save_plan plans[RR_MOST_BACKGROUND_SAVES];
static size_t first;
static _Atomic size_t count; /* with the one that is being written; the thread lives while it is not 0 */

static _Atomic pid_t owner;

static void take_lock(void) {
    pthread_mutex_lock(&lock);
}

static void drop_lock(void) {
    pthread_mutex_unlock(&lock);
}

static void after_fork_in_child(void) {
    count = 0;
    drop_lock();
}

static void watch_forks(void) {
    pthread_atfork(take_lock, drop_lock, after_fork_in_child);
}

static void *write_all(void *unused) {
    take_lock();
    while (count) {
        rr_save_plan plan = plans[first];
        drop_lock();
        rr_error error;
        if (!rr_save(&plan, &error)) rr_say("cannot save %s: %s", plan.path, error.message);
        rr_flight_free(plan.flight);
        free((void *)plan.path);
        take_lock();
        first = (first + 1) % RR_COUNT(plans);
        count--;
    }
    drop_lock();
    return unused;
}

static bool start_thread(rr_error *error) {
    pthread_t thread;
    int failure = rr_thread_start_unseen(&thread, write_all, NULL);
    if (failure) return rr_fail(error, "cannot start a thread: %s", strerror(failure));
    pthread_detach(thread);
    owner = getpid();
    return true;
}

bool rr_save_in_background(const rr_save_plan *plan, rr_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    take_lock();
    bool taken = count == RR_COUNT(plans)
                     ? rr_fail(error, "%d saves are waiting already", RR_MOST_BACKGROUND_SAVES)
                     : count || start_thread(error);
    if (taken) plans[(first + count++) % RR_COUNT(plans)] = *plan;
    drop_lock();
    return taken;
}

bool rr_background_saves_pending(void) {
    return count != 0;
}

/* A vfork child sees its parent's count. */
void rr_background_saves_await(void) {
    enum { MOST_NAPS = 5000 };
    for (int naps = 0; count && owner == getpid() && naps < MOST_NAPS; naps++) rr_clock_sleep(RR_MS);
}
