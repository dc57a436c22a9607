#include "platform/clock.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

static int64_t read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (int64_t)now.tv_sec * 1000 * RR_MS + now.tv_nsec;
}

int64_t rr_clock_monotonic_ns(void) {
#ifdef __APPLE__
    /* There CLOCK_MONOTONIC counts whole microseconds, which is longer than most calls take. */
    return read_clock(CLOCK_MONOTONIC_RAW);
#else
    return read_clock(CLOCK_MONOTONIC);
#endif
}

int64_t rr_clock_wall_ns(void) {
    return read_clock(CLOCK_REALTIME);
}

int64_t rr_clock_thread_cpu_ns(void) {
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

int64_t rr_clock_process_cpu_ns(void) {
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

int64_t rr_clock_file_changed_ns(const struct stat *file) {
#ifdef __APPLE__
    struct timespec time = file->st_ctimespec;
#else
    struct timespec time = file->st_ctim;
#endif
    return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec;
}

void rr_clock_sleep(int64_t ns) {
    nanosleep(&(struct timespec){ns / (1000 * RR_MS), ns % (1000 * RR_MS)}, NULL);
}

#if defined(RR_PORTABLE)
static bool counter_is_steady(void) {
    return false;
}
#elif defined(__x86_64__) && defined(__linux__)
/* The kernel offers the counter as a clock source only while it finds the cores in step. */
static bool counter_is_steady(void) {
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/available_clocksource", "re");
    if (!file) return false;
    char source[64];
    bool offered = false;
    while (!offered && fscanf(file, "%63s", source) == 1) offered = strcmp(source, "tsc") == 0;
    fclose(file);
    return offered;
}
#elif defined(__x86_64__) && defined(_WIN32)
#include <cpuid.h>

/* Windows keeps the cores in step where the processor says that its counter is invariant. */
static bool counter_is_steady(void) {
    unsigned unused, features = 0;
    return __get_cpuid(0x80000007, &unused, &unused, &unused, &features) && features & 1 << 8;
}
#elif defined(__aarch64__)
/* The architecture promises one fixed-rate counter for all cores. */
static bool counter_is_steady(void) {
    return true;
}
#else
static bool counter_is_steady(void) {
    return false;
}
#endif

rr_clock rr_clock_best(void) {
    return counter_is_steady() ? RR_CLOCK_COUNTER : RR_CLOCK_MONOTONIC;
}

/* Takes the tightest of a few tries, since the thread can be preempted between the two readings. */
rr_clock_anchor rr_clock_anchor_now(rr_clock clock) {
    rr_clock_anchor best = {0};
    uint64_t tightest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = rr_clock_ticks(clock);
        int64_t ns = rr_clock_monotonic_ns();
        uint64_t spread = rr_clock_ticks(clock) - before;
        if (spread >= tightest) continue;
        tightest = spread;
        best = (rr_clock_anchor){clock == RR_CLOCK_COUNTER ? before + spread / 2 : (uint64_t)ns, ns};
    }
    return best;
}

static uint64_t ns_between(rr_clock_anchor from, rr_clock_anchor to) {
    return (uint64_t)to.ns - (uint64_t)from.ns;
}

static uint64_t rate_between(rr_clock_anchor from, rr_clock_anchor to) {
    return (uint64_t)(((unsigned __int128)ns_between(from, to) << 32) / RR_MAX(to.ticks - from.ticks, 1));
}

/* The slower the clocks are to read, the longer it takes, so that the error stays the same. */
static uint64_t measure_rate(rr_clock clock) {
    enum { READINGS = 500, SHORTEST_NS = 150000 };
    rr_clock_anchor from = rr_clock_anchor_now(clock), to = from;
    for (int count = 0; count < READINGS || ns_between(from, to) < SHORTEST_NS; count++)
        to = rr_clock_anchor_now(clock);
    return rate_between(from, to);
}

/* The middle one of three, in case the machine was suspended during one. */
uint64_t rr_clock_rough_rate(rr_clock clock) {
    static _Atomic uint64_t known;
    if (clock != RR_CLOCK_COUNTER) return (uint64_t)1 << 32;
    if (known) return known;
    uint64_t first = measure_rate(clock), second = measure_rate(clock), third = measure_rate(clock);
    known = RR_MAX(RR_MIN(first, second), RR_MIN(RR_MAX(first, second), third));
    return known;
}

/* The share allows for the rough rate's error, and for a time service that speeds CLOCK_MONOTONIC up. */
static bool agree(rr_clock clock, rr_clock_anchor from, rr_clock_anchor to, uint64_t slack) {
    enum { SHARE = 256 };
    uint64_t passed = ns_between(from, to);
    uint64_t counted = rr_clock_ns_of(to.ticks - from.ticks, rr_clock_rough_rate(clock));
    return RR_MAX(passed, counted) - RR_MIN(passed, counted) <= slack + passed / SHARE;
}

bool rr_clock_in_step(rr_clock clock, rr_clock_anchor from, rr_clock_anchor to) {
    return agree(clock, from, to, RR_MS);
}

uint64_t rr_clock_rate(rr_clock clock, rr_clock_anchor from, rr_clock_anchor to) {
    return to.ticks != from.ticks && agree(clock, from, to, 0) ? rate_between(from, to)
                                                               : rr_clock_rough_rate(clock);
}
