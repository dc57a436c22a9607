#include "capture/rings.h"

#include <pthread.h>
#include <unistd.h>

#include "base/memory.h"
#include "capture/call_ring.h"
#include "capture/collector_link.h"
#include "capture/losses.h"
#include "capture/move.h"
#include "capture/names.h"
#include "capture/numbering.h"
#include "platform/kept_fd.h"
#include "vm/jobs.h"
#include "vm/vm.h"
#include "vm/waits.h"
#include "wire/details.h"

static struct {
    rr_region_sizes sizes;
    rr_clock clock;
    char *address, *output;
    rr_bytes details;
    void (*forked)(void);
} plan;

_Atomic(rr_recorder *) rr_rings_recorder;

static rr_shared memory;                  /* the flight recorder unmaps its own */
static rr_kept_fd memory_fd = {.fd = -1}; /* the flight recorder's, for sharing it later */
static rr_region region;
static _Atomic(const rr_region *) published;
static atomic_uint users;
static bool awaits_writers;  /* a stop is waiting for `users` to leave the region */
static bool followed;        /* a collector has the flight recorder's rings */
static uint32_t forked_from; /* the parent's pid, in a child that has no region of its own yet */

static void describe_process(rr_region_header *header, uint32_t parent) {
    rr_details details = RR_DETAILS_IN(header->process);
    if (parent) rr_details_int(&details, "parent", parent);
    rr_detail detail;
    for (rr_cursor cursor = rr_cursor_over(plan.details); rr_details_next(&cursor, &detail);)
        rr_details_add(&details, &detail);
    header->process_size = (uint32_t)details.size;
}

static bool begin_flight(rr_error *error) {
    rr_rings_recorder = rr_recorder_new(&region, memory);
    return rr_rings_recorder || rr_fail(error, "there is no memory for the flight recorder");
}

static void let_go_of_memory(rr_shared *shared, rr_recorder *recorder, void (*release)(rr_recorder *)) {
    if (recorder)
        release(recorder);
    else
        rr_shared_unmap(shared);
}

static bool create(uint32_t parent, rr_error *error) {
    if (!rr_shared_create(&memory, rr_region_size(plan.sizes), error)) return false;
    region = rr_region_init(memory.base, plan.sizes, plan.clock);
    region.header->collector = plan.address ? RR_COLLECTOR_EXPECTED : RR_COLLECTOR_NONE;
    region.header->overwrites = !plan.address;
    describe_process(region.header, parent);
    bool linked = plan.address ? rr_link_open(plan.address, &memory, error) : begin_flight(error);
    if (memory.fd >= 0) memory_fd = rr_keep_fd(memory.fd);
    if (plan.address || !linked) rr_kept_fd_close(&memory_fd);
    if (!linked) {
        rr_shared_unmap(&memory);
        return false;
    }
    rr_names_publish_to(&region, parent != 0);
    rr_calls_attach(&region);
    published = &region;
    rr_recording = true;
    return true;
}

/* The parent's connection stays open until now, so that the collector outlasts a parent that exits at once.
 */
static void adopt_child(void *unused) {
    (void)unused;
    uint32_t parent = forked_from;
    if (!parent) return;
    forked_from = 0;
    if (!rr_is_recording()) {
        rr_link_drop();
        return;
    }
    rr_error error;
    if (create(parent, &error)) {
        plan.forked();
        return;
    }
    rr_recording = false;
    rr_link_drop();
    rr_say("process %d is not traced: %s", getpid(), error.message);
}

/* Most children only exec, so a region is made when Ruby first runs on. Process._fork would not do as the
 * place, since Process.daemon goes round it. */
static void after_fork_in_child(void) {
    rr_names_unlock();
    users = 0;
    followed = false;
    if (published) {
        forked_from = region.header->pid;
        published = NULL;
        rr_names_publish_to(NULL, true);
        let_go_of_memory(&memory, atomic_exchange(&rr_rings_recorder, NULL), rr_recorder_abandon);
        rr_kept_fd_close(&memory_fd);
        if (!plan.address) rr_link_drop();
    }
    if (!forked_from) return;
    rr_context_new_epoch();
    if (ruby_native_thread_p()) rr_vm_soon(adopt_child);
}

static void watch_forks(void) {
    pthread_atfork(rr_names_lock, rr_names_unlock, after_fork_in_child);
}

static char *copy_of(const char *string) {
    return string ? rr_copy(string, strlen(string)) : NULL;
}

/* A writer needs nanoseconds, unless it has been preempted, or a signal handler has jumped out of it. */
static bool writers_gone(void) {
    for (int64_t start = rr_clock_monotonic_ns(); users; rr_vm_sleep(RR_MS / 20))
        if (rr_clock_monotonic_ns() - start > 2000 * RR_MS) return false;
    return true;
}

bool rr_rings_open(const rr_rings_plan *wanted, rr_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    if (awaits_writers) writers_gone();
    free(plan.address);
    free(plan.output);
    free((void *)plan.details.data);
    plan.sizes = wanted->sizes;
    plan.forked = wanted->forked;
    plan.clock = rr_clock_best();
    plan.address = copy_of(wanted->address);
    plan.output = copy_of(wanted->output);
    plan.details = (rr_bytes){rr_copy(wanted->details.data, wanted->details.size), wanted->details.size};
    rr_context_new_epoch();
    return create(0, error);
}

const rr_region *rr_rings_current(void) {
    if (RR_UNLIKELY(forked_from)) adopt_child(NULL);
    return rr_is_recording() ? published : NULL;
}

const rr_region *rr_rings_held(void) {
    rr_rings_current();
    return published;
}

const rr_region *rr_rings_acquire(void) {
    if (!rr_is_recording()) return NULL;
    users++;
    const rr_region *current = published;
    if (!current) users--;
    return current;
}

void rr_rings_release(void) {
    atomic_fetch_sub_explicit(&users, 1, memory_order_release);
}

bool rr_rings_wait(const rr_region *current, int64_t *since) {
    if (current->header->collector != RR_COLLECTOR_LEFT) return rr_link_wait(current, since);
    rr_recording = false;
    return false;
}

/* The GVL keeps calls out meanwhile. Other writers are turned away, and one at work gets a moment to finish.
 */
static bool renew_memory(rr_error *error) {
    published = NULL;
    if (users) rr_clock_sleep(RR_MS);
    rr_names_lock();
    bool moved = rr_move_region(&region, &memory, error);
    rr_names_unlock();
    published = &region;
    rr_add_note("buffer_moved",
                "The program had closed rrtrace's descriptors, so the buffer was moved for `rrtrace "
                "attach`. What threads did without the GVL in that moment is missing.");
    if (!moved) return false;
    memory_fd = rr_keep_fd(memory.fd);
    memory.fd = memory_fd.fd;
    return true;
}

bool rr_rings_share(const char *address, rr_error *error) {
    const rr_region *current = rr_rings_current();
    if (!current || plan.address) return rr_fail(error, "only the flight recorder can be shared");
    rr_region_header *header = current->header;
    if (followed) return rr_fail(error, "another collector is attached");
    memory.fd = rr_kept_fd_get(&memory_fd);
    if (memory.fd < 0 && memory.segment < 0 && !renew_memory(error)) return false;
    header->call_tail = header->call_head;
    header->side_tail = header->side_head;
    header->collector = RR_COLLECTOR_EXPECTED;
    /* CLOCK_MONOTONIC has fallen behind the time of day by however long the machine was suspended. */
    header->wall_origin = rr_clock_wall_ns() - (rr_clock_monotonic_ns() - header->origin.ns);
    rr_calls_attach(current);
    followed = rr_link_open(address, &memory, error);
    return followed;
}

void rr_rings_unshare(void) {
    if (followed) rr_link_leave();
    followed = false;
}

/* All that a stopped session still holds. Another can start while this one waits. */
typedef struct {
    rr_region region;
    rr_shared memory;
    rr_recorder *recorder;
    rr_last_link link;
    char *output;
    bool streamed, quiet;
    rr_link_ending ending;
} closing;

static VALUE await_end(VALUE data) {
    closing *last = (closing *)data;
    awaits_writers = true;
    last->quiet = writers_gone();
    awaits_writers = false;
    if (last->streamed) last->ending = rr_link_finish(&last->link, &last->region);
    return Qnil;
}

static VALUE let_go(VALUE data) {
    closing *last = (closing *)data;
    if (last->streamed) {
        rr_losses_tell(&last->region, last->ending, last->output);
        rr_link_close(&last->link, &last->region);
    }
    if (last->quiet || !users) let_go_of_memory(&last->memory, last->recorder, rr_recorder_release);
    free(last->output);
    return Qnil;
}

void rr_rings_close(void) {
    rr_recording = false;
    forked_from = 0;
    rr_calls_disown();
    if (!atomic_exchange(&published, NULL)) {
        rr_link_drop();
        return;
    }
    rr_names_publish_to(NULL, false);
    rr_rings_unshare();
    rr_kept_fd_close(&memory_fd);
    closing last = {region,
                    memory,
                    atomic_exchange(&rr_rings_recorder, NULL),
                    rr_link_take(&region),
                    plan.output,
                    .streamed = plan.address != NULL,
                    .ending = RR_LINK_INTERRUPTED};
    plan.output = NULL;
    rb_ensure(await_end, (VALUE)&last, let_go, (VALUE)&last);
}
