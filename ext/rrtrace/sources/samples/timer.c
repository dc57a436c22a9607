#include "sources/samples/timer.h"

#include <pthread.h>

#include "base/random.h"
#include "platform/clock.h"
#include "platform/wakeup.h"
#include "state.h"

/* Where the VM tells of no thread's waking, the timer has to keep looking. */
static const int64_t LONGEST_REST = RR_VM_THREAD_EVENTS ? 250 * RR_MS : 16 * RR_MS;

static const rr_vm_job *job;
static int64_t interval;
static pthread_t thread;
static bool running;
static rr_wakeup wakeup;
static atomic_bool stopping;
static _Atomic int64_t latest_tick, next_tick, quiet_since;
static atomic_uint unanswered;

/* Held for a tick, so that neither the GC nor a thread's end frees what the tick touches. */
static pthread_mutex_t ticking = PTHREAD_MUTEX_INITIALIZER;
static const rr_vm_stack *watched; /* the last that was sampled */
static VALUE watched_fiber;
static rr_vm_glimpse glimpse;
static bool compacted; /* since the last answer, so a glimpse may hold an address from before a move */

static bool resting(void) {
    return atomic_load_explicit(&unanswered, memory_order_relaxed) > 1;
}

int64_t rr_timer_now(void) {
    return resting() ? rr_clock_monotonic_ns() : atomic_load_explicit(&latest_tick, memory_order_relaxed);
}

bool rr_timer_is_asking(void) {
    return atomic_load_explicit(&unanswered, memory_order_relaxed);
}

static void note_whether_quiet(int64_t now) {
    static const int64_t MORE_THAN_A_TICK_TAKES = RR_MS / 4;
    static int64_t used_before;
    int64_t used = rr_clock_process_cpu_ns();
    if (!unanswered || used - used_before > MORE_THAN_A_TICK_TAKES) quiet_since = now;
    used_before = used;
}

static void tick(void) {
    int64_t now = rr_clock_monotonic_ns();
    if (!RR_VM_THREAD_EVENTS) note_whether_quiet(now);
    pthread_mutex_lock(&ticking);
    if (watched) glimpse = rr_vm_glimpse_of(watched);
    latest_tick = now;
    unanswered++;
    pthread_mutex_unlock(&ticking);
}

/* Apart from the tick, or the job would often find the lock still held. */
static pthread_mutex_t requesting = PTHREAD_MUTEX_INITIALIZER;

static void request(void) {
    pthread_mutex_lock(&requesting);
    rr_vm_job_request(job);
    pthread_mutex_unlock(&requesting);
}

/* From half the interval to one and a half. */
static int64_t random_pause(uint64_t *state) {
    return interval / 2 + (int64_t)rr_random_below(state, (uint64_t)interval);
}

/* After a rest, the ticks go on as if they had never stopped: `now` falls anywhere in a pause. If a pause
 * began there, what comes straight after each wait would never be sampled. */
static void end_rest(int64_t now) {
    static uint64_t random;
    int64_t pause = random_pause(&random), began = now - (int64_t)rr_random_below(&random, (uint64_t)pause);
    if (began > latest_tick) latest_tick = began;
    next_tick = began + pause;
}

/* A request can reach a thread or fiber just as that gives way to another, so it is repeated now and then. */
static void rest(void) {
    int64_t pause = interval << 2 * RR_MIN(unanswered - 1, 8U);
    if (resting()) rr_wakeup_wait(&wakeup, RR_MAX(interval, RR_MIN(pause, LONGEST_REST)));
}

static void *keep_time(void *unused) {
    uint64_t random = (uint64_t)rr_clock_monotonic_ns();
    while (!stopping && rr_is_recording()) {
        if (resting()) rest();
        if (!resting()) rr_wakeup_wait(&wakeup, next_tick - rr_clock_monotonic_ns());
        if (stopping) break;
        tick();
        /* A pause counts from the last tick, since waking takes time too. */
        next_tick = latest_tick + random_pause(&random);
        request();
    }
    return unused;
}

rr_tick rr_timer_answer(void) {
    rr_tick answer = {.overdue = resting()};
    const rr_vm_stack *stack = rr_vm_stack_current();
    VALUE fiber = rb_fiber_current();
    /* The program does not wait for a timer that was preempted in a tick. */
    if (pthread_mutex_trylock(&ticking) == 0) {
        if (!compacted) answer.glimpse = glimpse;
        glimpse = (rr_vm_glimpse){0};
        compacted = false;
        watched = stack;
        watched_fiber = fiber;
        pthread_mutex_unlock(&ticking);
    }
    if (answer.overdue) {
        static const int64_t PROMPT = RR_MS / 5;
        int64_t now = rr_clock_monotonic_ns();
        if (now - latest_tick > PROMPT) answer.idle_ns = now - quiet_since;
        end_rest(now);
    }
    if (atomic_exchange(&unanswered, 0) > 1) rr_wakeup_signal(&wakeup);
    return answer;
}

void rr_timer_look_away(void) {
    pthread_mutex_lock(&ticking);
    watched = NULL;
    pthread_mutex_unlock(&ticking);
}

int rr_timer_start(const rr_vm_job *wanted, int64_t interval_ns) {
    job = wanted;
    interval = interval_ns;
    stopping = false;
    unanswered = 0;
    latest_tick = rr_clock_monotonic_ns();
    next_tick = latest_tick + interval;
    watched = rr_vm_stack_current();
    watched_fiber = rb_fiber_current();
    rr_wakeup_init(&wakeup);
    rr_vm_jobs_allow_foreign();
    int failure = rr_thread_start_unseen(&thread, keep_time, NULL);
    running = !failure;
    return failure;
}

static void forget_stacks(void) {
    watched = NULL;
    watched_fiber = Qnil;
    glimpse = (rr_vm_glimpse){0};
}

void rr_timer_stop(void) {
    if (!running) return;
    running = false;
    stopping = true;
    rr_wakeup_signal(&wakeup);
    pthread_join(thread, NULL);
    forget_stacks();
}

/* A fiber that was running when a request began is freed only after a later marking, which waits here. */
static void on_marking(void *unused) {
    (void)unused;
    pthread_mutex_lock(&requesting);
    pthread_mutex_unlock(&requesting);
    pthread_mutex_lock(&ticking);
    rb_gc_mark(watched_fiber);
    rb_gc_mark_maybe(glimpse.c_entry);
    pthread_mutex_unlock(&ticking);
}

static void on_compaction(void *unused) {
    (void)unused;
    compacted = true;
}

/* The thread did not come along, and may have held a lock. */
static void after_fork_in_child(void) {
    running = false;
    unanswered = 0;
    ticking = requesting = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    forget_stacks();
}

void rr_timer_init(void) {
    static const rb_data_type_t keeper = {
        "rrtrace timer", {.dmark = on_marking, .dcompact = on_compaction}, .flags = 0};
    rr_vm_watch_gc(&keeper);
    pthread_atfork(NULL, NULL, after_fork_in_child);
}
