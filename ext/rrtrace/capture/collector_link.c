#include "capture/collector_link.h"

#include <poll.h>
#include <unistd.h>

#include "vm/waits.h"

static const int64_t STALL = 1000 * RR_MS;
static const int64_t STALL_AT_END = 5000 * RR_MS;
static const uint64_t NEVER = UINT64_MAX;

static rr_kept_fd channel = {.fd = -1};
static _Atomic uint64_t last_progress, given_up_at;

bool rr_link_open(const char *address, const rr_shared *memory, rr_error *error) {
    int fd = rr_channel_connect(address, error);
    if (fd < 0) return false;
    if (!rr_channel_send_memory(fd, memory)) {
        rr_fail_errno(error, "cannot pass the rings to the collector");
        close(fd);
        return false;
    }
    rr_link_drop();
    channel = rr_keep_fd(fd);
    given_up_at = NEVER;
    return true;
}

void rr_link_drop(void) {
    rr_kept_fd_close(&channel);
}

void rr_link_leave(void) {
    int fd = rr_kept_fd_get(&channel);
    if (fd >= 0) rr_channel_send_done(fd);
    rr_link_drop();
}

static uint64_t progress_of(const rr_region *region) {
    return region->header->heartbeat + region->header->call_tail + region->header->side_tail;
}

static bool stalled(const rr_region *region, uint64_t *last, int64_t *since, int64_t patience) {
    uint64_t progress = progress_of(region);
    int64_t now = rr_clock_monotonic_ns();
    if (*since == 0 || progress != *last) *since = now;
    *last = progress;
    return now - *since > patience;
}

bool rr_link_given_up(const rr_region *region) {
    return given_up_at == progress_of(region);
}

/* The collector sends nothing unasked, so anything to read is its end. */
static bool hung_up(void) {
    int fd = rr_kept_fd_get(&channel);
    return fd >= 0 && poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) == 1;
}

bool rr_link_wait(const rr_region *region, int64_t *since) {
    if (rr_link_given_up(region)) return false;
    uint64_t progress = last_progress;
    bool stuck = stalled(region, &progress, since, STALL);
    last_progress = progress;
    if (stuck || hung_up()) {
        given_up_at = progress;
        return false;
    }
    rr_clock_sleep(RR_MS / 10);
    return true;
}

rr_last_link rr_link_take(const rr_region *region) {
    rr_last_link link = {channel, rr_link_given_up(region)};
    channel.fd = -1;
    return link;
}

/* Where the program has closed the socket, the region itself carries the words. */
static void dismiss(const rr_region *region) {
    atomic_compare_exchange_strong(&region->header->collector, &(uint32_t){RR_COLLECTOR_READING},
                                   RR_COLLECTOR_DISMISSED);
}

void rr_link_end_early(const rr_region *region) {
    int fd = rr_kept_fd_get(&channel);
    if (fd < 0 || !rr_channel_send_done(fd)) dismiss(region);
}

static rr_link_ending finish_without_socket(const rr_region *region) {
    uint64_t progress = 0;
    for (int64_t since = 0; region->header->collector != RR_COLLECTOR_FINISHED; rr_vm_sleep(RR_MS)) {
        dismiss(region);
        if (stalled(region, &progress, &since, STALL)) return RR_LINK_DEAD;
    }
    return RR_LINK_FINISHED;
}

rr_link_ending rr_link_finish(const rr_last_link *link, const rr_region *region) {
    if (rr_kept_fd_get(&link->channel) < 0) return finish_without_socket(region);
    if (!rr_channel_send_done(link->channel.fd)) return RR_LINK_DEAD;
    uint64_t progress = 0;
    for (int64_t since = 0; !stalled(region, &progress, &since, link->given_up ? STALL : STALL_AT_END);) {
        rr_vm_await(&link->channel, POLLIN, 50 * RR_MS);
        /* The answer is out of reach if the program has closed the socket, or this is a child of a trap. */
        if (rr_kept_fd_get(&link->channel) < 0 || region->header->pid != (uint32_t)getpid())
            return RR_LINK_INTERRUPTED;
        rr_shared unused;
        rr_channel_event event = rr_channel_receive(link->channel.fd, 0, &unused);
        if (event != RR_CHANNEL_NOTHING) return event == RR_CHANNEL_DONE ? RR_LINK_FINISHED : RR_LINK_DEAD;
    }
    return RR_LINK_STALLED;
}

void rr_link_close(rr_last_link *link, const rr_region *region) {
    dismiss(region);
    rr_kept_fd_close(&link->channel);
}
