#include "session/sources.h"

#include "base/compiler.h"
#include "sources/source.h"

/* They start, stop and hear of a fork in this order. Threads come before any that records, so that the
 * starting thread has a state before it has any other event. Calls come last, so that no other source's start
 * is among them. */
/* clang-format off */
#define SOURCES(X) \
    X(usage)       \
    X(threads)     \
    X(syscalls)    \
    X(spans)       \
    X(units)       \
    X(requests)    \
    X(notifications) \
    X(ractors)     \
    X(probes)      \
    X(locks)       \
    X(loads)       \
    X(gc)          \
    X(writers)     \
    X(watches)     \
    X(segments)    \
    X(targets)     \
    X(raises)      \
    X(definitions) \
    X(thread_stacks) \
    X(samples)     \
    X(counters)    \
    X(allocations) \
    X(calls)
/* clang-format on */

#define DECLARE(name) extern const rr_source rr_source_##name;
SOURCES(DECLARE)

#define ADDRESS(name) &rr_source_##name,
static const rr_source *const sources[] = {SOURCES(ADDRESS)};

void rr_sources_define(VALUE native) {
    for (size_t at = 0; at < RR_COUNT(sources); at++)
        if (sources[at]->define) sources[at]->define(native);
}

void rr_sources_start(VALUE options) {
    for (size_t at = 0; at < RR_COUNT(sources); at++)
        if (sources[at]->start) sources[at]->start(options);
}

void rr_sources_stop(void) {
    for (size_t at = 0; at < RR_COUNT(sources); at++)
        if (sources[at]->stop) sources[at]->stop();
}

void rr_sources_forked(void) {
    for (size_t at = 0; at < RR_COUNT(sources); at++)
        if (sources[at]->forked) sources[at]->forked();
}
