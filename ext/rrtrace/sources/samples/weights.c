#include "sources/samples/weights.h"

#include "capture/names.h"
#include "platform/clock.h"

/* The VM's hook can neither allocate nor lock, so a thread's number picks its place. */
enum { PLACES = 4096, LONG_WAIT = 10 /* intervals */ };

/* Changed under the scheduler's lock or by the GVL's holder. Only a thread that turns ready during a save can
 * meet both at once, and may then have its wait counted twice. */
typedef struct {
    uint32_t thread;
    rr_thread_state state;
    int64_t since, running_ns, suspended_ns;
    bool ignored;
} account;

static account accounts[PLACES];
static int64_t interval, started_at, last_sample;
static atomic_bool crowded;

void rr_weights_start(int64_t interval_ns) {
    for (account *old = accounts; old < accounts + PLACES; old++)
        if (old->thread) old->thread = 0;
    interval = interval_ns;
    started_at = last_sample = rr_clock_monotonic_ns();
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

/* Ruby 3.1 does not say when threads stop and go on. After requests went unanswered, a thread is given only
 * what is surely its own: the processor's time, and the time for which no other thread ran either. */
static rr_weight estimate(const rr_tick *tick, int64_t now) {
    static __thread int64_t used_before;
    int64_t used = rr_clock_thread_cpu_ns(), own = RR_MAX(used - used_before, interval),
            passed = now - last_sample;
    used_before = used;
    last_sample = now;
    return tick->overdue ? (rr_weight){RR_MIN(passed, own + tick->idle_ns),
                                       tick->idle_ns > own && tick->glimpse.c_entry}
                         : (rr_weight){.ns = passed};
}

rr_weight rr_weights_take(uint32_t thread, const rr_tick *tick) {
    int64_t now = rr_timer_now();
    if (!RR_VM_THREAD_EVENTS) return estimate(tick, now);
    if (crowded)
        rr_add_note(
            "samples_crowded",
            "There were too many threads to keep count of their waits, so samples lack some of that time.");
    account *own = account_of(thread, now);
    own->state = RR_STATE_RUNNING; /* under M:N, the VM says nothing when a wait is over before it began */
    settle(own, now);
    return empty(own);
}

rr_weight rr_weights_take_waiting(uint32_t thread) {
    int64_t now = rr_timer_now();
    account *own = account_of(thread, now);
    if (own->state != RR_STATE_SUSPENDED || now - own->since < LONG_WAIT * interval) return (rr_weight){0};
    settle(own, now);
    return empty(own);
}

void rr_weights_ignore(uint32_t thread) {
    account_of(thread, rr_timer_now())->ignored = true;
}
