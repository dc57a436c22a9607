#include "capture/collector_link.h"

#include <poll.h>
#include <unistd.h>

#include "platform/kept_fd.h"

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

static bool stalled(const rr_region *region, int64_t *since, int64_t patience) {
    uint64_t progress = progress_of(region);
    int64_t now = rr_clock_monotonic_ns();
    if (*since == 0 || progress != last_progress) *since = now;
    last_progress = progress;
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
    if (stalled(region, since, STALL) || hung_up()) {
        given_up_at = last_progress;
        return false;
    }
    rr_clock_sleep(RR_MS / 10);
    return true;
}

/* The program has closed the socket, so the region itself carries the words. */
static rr_link_ending finish_without_socket(const rr_region *region) {
    _Atomic uint32_t *collector = &region->header->collector;
    for (int64_t since = 0; *collector != RR_COLLECTOR_FINISHED; rr_clock_sleep(RR_MS)) {
        atomic_compare_exchange_strong(collector, &(uint32_t){RR_COLLECTOR_READING}, RR_COLLECTOR_DISMISSED);
        if (stalled(region, &since, STALL)) return RR_LINK_DEAD;
    }
    return RR_LINK_FINISHED;
}

rr_link_ending rr_link_finish(const rr_region *region) {
    int fd = rr_kept_fd_get(&channel);
    if (fd < 0)
        return region->header->collector == RR_COLLECTOR_NONE ? RR_LINK_FINISHED
                                                              : finish_without_socket(region);
    rr_channel_event event = rr_channel_send_done(fd) ? RR_CHANNEL_NOTHING : RR_CHANNEL_CLOSED;
    int64_t patience = rr_link_given_up(region) ? STALL : STALL_AT_END;
    rr_shared unused;
    for (int64_t since = 0; event == RR_CHANNEL_NOTHING && !stalled(region, &since, patience);)
        event = rr_channel_receive(fd, 50, &unused);
    rr_link_drop();
    return event == RR_CHANNEL_DONE      ? RR_LINK_FINISHED
           : event == RR_CHANNEL_NOTHING ? RR_LINK_STALLED
                                         : RR_LINK_DEAD;
}
