#include "sources/hangs/watchdog.h"

#include <stdatomic.h>

#include "base/error.h"
#include "platform/clock.h"
#include "platform/idle_threads.h"
#include "platform/wakeup.h"
#include "sources/ractors.h"
#include "state.h"
#include "vm/jobs.h"
#include "vm/other_threads.h"
#include "vm/threads.h"

static const int64_t PAUSE = 250 * RR_MS, BETWEEN_REQUESTS = 20 * RR_MS;
enum { REQUESTS = 50, MOST_DUTIES = 2 };

static void (*_Atomic duties[MOST_DUTIES])(void);
static bool running, has_job;

/* Every marking waits for it. So while it is held, nothing that is alive is freed or moved. */
static pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
static bool vm_ended;

enum { NONE, WANTED, TAKEN };

static struct {
    atomic_int stage;
    void (*work)(rr_look, void *);
    void *data;
} request;

static bool take_request(void) {
    return atomic_compare_exchange_strong(&request.stage, &(int){WANTED}, TAKEN);
}

static void run_job(void *unused) {
    (void)unused;
    if (!rr_in_main_ractor() || !take_request()) return;
    request.work(RR_LOOK_WITH_GVL, request.data);
    request.stage = NONE;
}

static rr_vm_job job = {.run = run_job};

/* Once there has been a second Ractor, the VM's look-ups take a lock that only a Ruby thread can. */
static rr_look look_without_gvl(void) {
    return vm_ended || rr_ractors_seen() || rb_during_gc() ? RR_LOOK_BLIND : RR_LOOK_WITHOUT_GVL;
}

/* A request can reach a thread just as that gives way to another, so it is repeated. */
void rr_watchdog_look(void (*work)(rr_look, void *), void *data) {
    request.work = work;
    request.data = data;
    request.stage = WANTED;
    for (int asked = 0; request.stage != NONE; asked++) {
        pthread_mutex_lock(&gate);
        if (asked < REQUESTS) {
            if (has_job && !vm_ended) rr_vm_job_request(&job);
        } else if (take_request()) {
            work(has_job ? look_without_gvl() : RR_LOOK_BLIND, data);
            request.stage = NONE;
        }
        pthread_mutex_unlock(&gate);
        if (request.stage != NONE) rr_clock_sleep(BETWEEN_REQUESTS);
    }
}

static void *keep_watch(void *unused) {
    for (;; rr_clock_sleep(PAUSE)) {
        if (!RR_VM_THREAD_EVENTS || !rr_is_recording()) rr_idle_threads_look();
        for (size_t at = 0; at < MOST_DUTIES && duties[at]; at++) duties[at]();
    }
    return unused;
}

static void on_marking(void *unused) {
    (void)unused;
    pthread_mutex_lock(&gate);
    pthread_mutex_unlock(&gate);
}

/* Ruby frees this after the last of the program's code, and before its own structures. */
static void on_end(void *unused) {
    (void)unused;
    pthread_mutex_lock(&gate);
    vm_ended = true;
    pthread_mutex_unlock(&gate);
}

static void after_fork_in_child(void) {
    gate = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    request.stage = NONE;
    running = false;
}

static void prepare(void) {
    static const rb_data_type_t keeper = {
        "rrtrace watchdog", {.dmark = on_marking, .dfree = on_end}, .flags = RUBY_TYPED_FREE_IMMEDIATELY};
    rr_vm_watch_gc(&keeper);
    pthread_atfork(NULL, NULL, after_fork_in_child);
    has_job = rr_vm_job_prepare(&job);
    rr_vm_jobs_allow_foreign();
    rr_vm_threads_locate();
    rr_ractors_watch();
}

void rr_watchdog_add(void (*duty)(void)) {
    bool first = !duties[0];
    duties[!first && duties[0] != duty] = duty;
    if (first) prepare();
    if (running) return;
    rr_idle_threads_open();
    pthread_t thread;
    int failure = rr_thread_start_unseen(&thread, keep_watch, NULL);
    running = !failure;
    if (running)
        pthread_detach(thread);
    else
        rr_say("a hang may go unseen: a thread could not be started: %s", strerror(failure));
}
