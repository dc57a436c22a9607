/* Time. Events are stamped in ticks of the cheapest clock that is safe here, and the collector converts them.
 */
#ifndef RR_PLATFORM_CLOCK_H
#define RR_PLATFORM_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/compiler.h"

typedef enum { RR_CLOCK_MONOTONIC, RR_CLOCK_COUNTER } rr_clock;

/* The processor's counter if it runs at one rate on all cores, and otherwise CLOCK_MONOTONIC. */
rr_clock rr_clock_best(void);

int64_t rr_clock_monotonic_ns(void);
int64_t rr_clock_wall_ns(void);
int64_t rr_clock_thread_cpu_ns(void);
int64_t rr_clock_process_cpu_ns(void);
/* When a file's contents or status last changed, on the wall clock. Unlike its mtime, no tool can set it
 * back. */
int64_t rr_clock_file_changed_ns(const struct stat *file);
void rr_clock_sleep(int64_t ns);

#define RR_MS ((int64_t)1000000)

RR_INLINE uint64_t rr_clock_ticks(rr_clock clock) {
#if defined(__x86_64__)
    if (RR_LIKELY(clock == RR_CLOCK_COUNTER)) return __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    if (RR_LIKELY(clock == RR_CLOCK_COUNTER)) {
        uint64_t ticks;
        __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
        return ticks;
    }
#endif
    (void)clock;
    return (uint64_t)rr_clock_monotonic_ns();
}

/* Reading the counter takes as long as a miss in the cache, so one can hide behind it. */
RR_INLINE uint64_t rr_clock_counter_while_fetching(const void *address) {
    __builtin_prefetch(address);
    __asm__ volatile("" ::: "memory");
    return rr_clock_ticks(RR_CLOCK_COUNTER);
}

/* One moment on both clocks. */
typedef struct {
    uint64_t ticks;
    int64_t ns;
} rr_clock_anchor;

rr_clock_anchor rr_clock_anchor_now(rr_clock clock);

/* Whether both clocks went equally far between two moments. They do not across a suspension of the machine:
 * CLOCK_MONOTONIC stands still, and the counter runs on or starts again from 0. */
bool rr_clock_in_step(rr_clock clock, rr_clock_anchor from, rr_clock_anchor to);

/* Nanoseconds for each tick, times 2^32. It is measured between the two moments if the clocks were in step,
 * and is otherwise the rough rate. */
uint64_t rr_clock_rate(rr_clock clock, rr_clock_anchor from, rr_clock_anchor to);

/* Within a thousandth or so. The first call in a process spends half a millisecond on measuring it. */
uint64_t rr_clock_rough_rate(rr_clock clock);

RR_INLINE uint64_t rr_clock_ns_of(uint64_t ticks, uint64_t rate) {
    return (uint64_t)(((unsigned __int128)ticks * rate) >> 32);
}

RR_INLINE uint64_t rr_clock_ticks_of(uint64_t ns, uint64_t rate) {
    return (uint64_t)(((unsigned __int128)ns << 32) / RR_MAX(rate, 1));
}

#endif
