#include "sources/samples/weights.h"

#include "capture/names.h"
#include "platform/clock.h"
#include "state.h"

/* The VM's hook can neither allocate nor lock, so a thread's number picks its place. */
enum { PLACES = 4096 };

/* Changed under the scheduler's lock or by the GVL's holder. Only a thread that turns ready during a save can
 * meet both at once, and may then have its wait counted twice. */
typedef struct {
    uint32_t thread;
    rr_thread_state state;
    int64_t since, running_ns, suspended_ns;
    bool ignored;
} account;

static account accounts[PLACES];
static int64_t interval, started_at;

/* For Ruby 3.1, as of the last sample: the time, the thread, and the processor's time for it and for all. */
static int64_t last_sample, all_before;
static uint32_t thread_before;
static __thread int64_t own_before;

static atomic_bool crowded;

void rr_weights_start(int64_t interval_ns) {
    for (account *old = accounts; old < accounts + PLACES; old++)
        if (old->thread) old->thread = 0;
    interval = interval_ns;
    started_at = last_sample = rr_clock_monotonic_ns();
    own_before = rr_clock_thread_cpu_ns();
    all_before = rr_clock_process_cpu_ns();
    thread_before = rr_native_context.thread;
    crowded = false;
}

/* A thread that is met in mid-life has been suspended since sampling began, or it would have been met. */
static account *account_of(uint32_t thread, int64_t now) {
    account *own = &accounts[thread % PLACES];
    if (own->thread == thread) return own;
    if (own->thread) crowded = true;
    *own = (account){thread, RR_STATE_SUSPENDED, .since = crowded ? now : started_at};
    return own;
}

static void settle(account *own, int64_t now) {
    int64_t passed = RR_MAX(now - own->since, 0);
    if (own->state == RR_STATE_RUNNING) own->running_ns += passed;
    if (own->state == RR_STATE_SUSPENDED) own->suspended_ns += passed;
    own->since += passed;
}

bool rr_weights_change_state(uint32_t thread, rr_thread_state state) {
    account *own = &accounts[thread % PLACES];
    if (state == RR_STATE_EXITED) {
        if (own->thread == thread) own->thread = 0;
        return false;
    }
    int64_t now = rr_timer_now();
    own = account_of(thread, now);
    if (state == RR_STATE_STARTED) *own = (account){thread, state, .since = RR_MAX(now, started_at)};
    settle(own, now);
    own->state = state;
    return state == RR_STATE_RUNNING && !own->ignored &&
           (own->running_ns || own->suspended_ns || rr_timer_is_asking());
}

static rr_weight empty(account *own) {
    rr_weight weight = {own->running_ns + own->suspended_ns, own->suspended_ns > own->running_ns};
    own->running_ns = own->suspended_ns = 0;
    return weight;
}

/* Ruby 3.1 does not say when threads stop and go on. After requests went unanswered, a thread is given all
 * the time if it was the only one to run. Otherwise it gets what is surely its own: its share of the
 * processor, and the time for which no thread ran at all. */
static rr_weight estimate(uint32_t thread, const rr_tick *tick, int64_t now) {
    int64_t own = rr_clock_thread_cpu_ns() - own_before, all = rr_clock_process_cpu_ns() - all_before;
    int64_t passed = now - last_sample;
    bool alone = thread == thread_before && all - own < interval + passed / 100;
    own_before += own;
    all_before += all;
    thread_before = thread;
    last_sample = now;
    if (!tick->overdue) return (rr_weight){.ns = passed};
    int64_t ns = alone ? passed : RR_MIN(passed, RR_MAX(own, interval) + tick->idle_ns);
    return (rr_weight){ns, tick->glimpse.c_entry && own < ns / 20};
}

rr_weight rr_weights_take(uint32_t thread, const rr_tick *tick) {
    int64_t now = rr_timer_now();
    if (!RR_VM_THREAD_EVENTS) return estimate(thread, tick, now);
    if (crowded)
        rr_add_note(
            "samples_crowded",
            "There were too many threads to keep count of their waits, so samples lack some of that time.");
    account *own = account_of(thread, now);
    own->state = RR_STATE_RUNNING; /* under M:N, the VM says nothing when a wait is over before it began */
    settle(own, now);
    /* While the timer rested, the wait was counted to its very end. What came after the last tick is the next
     * sample's. */
    int64_t past_tick = tick->overdue ? RR_MIN(own->since - now, own->suspended_ns / 2) : 0;
    own->suspended_ns -= past_tick;
    own->since -= past_tick;
    return empty(own);
}

int64_t rr_weights_take_other(uint32_t thread) {
    int64_t now = rr_timer_now();
    if (!RR_VM_THREAD_EVENTS) {
        int64_t all = rr_clock_process_cpu_ns() - all_before, passed = now - last_sample;
        all_before += all;
        last_sample = now;
        return RR_MIN(all, passed);
    }
    account *own = account_of(thread, now);
    settle(own, now);
    return empty(own).ns;
}

void rr_weights_ignore(uint32_t thread) {
    account_of(thread, rr_timer_now())->ignored = true;
}
