#include "vm/waits.h"

#include <poll.h>

#include "platform/clock.h"
#include "vm/vm.h"

static void *sleep_for(void *ns) {
    rr_clock_sleep(*(const int64_t *)ns);
    return NULL;
}

void rr_vm_sleep(int64_t ns) {
    rb_thread_call_without_gvl(sleep_for, &ns, RUBY_UBF_IO, NULL);
}

typedef struct {
    rr_kept_fd kept;
    short events;
    int64_t began, ns;
    bool ready;
} waiting;

static int64_t time_left(const waiting *wait) {
    return wait->ns - (rr_clock_monotonic_ns() - wait->began);
}

/* Closing a descriptor does not wake a poll on it, so this looks again each second. */
static void *poll_while_ours(void *data) {
    waiting *wait = data;
    int found = 0;
    for (int64_t left; !found && (left = time_left(wait)) > 0 && rr_kept_fd_get(&wait->kept) >= 0;)
        found =
            poll(&(struct pollfd){wait->kept.fd, wait->events, 0}, 1, (int)RR_MIN(left / RR_MS + 1, 1000));
    wait->ready = found > 0;
    return NULL;
}

bool rr_vm_await(const rr_kept_fd *kept, short events, int64_t ns) {
    waiting wait = {*kept, events, rr_clock_monotonic_ns(), ns, false};
    for (;;) {
        rb_thread_call_without_gvl(poll_while_ours, &wait, RUBY_UBF_IO, NULL);
        if (rr_kept_fd_get(kept) < 0) return false;
        if (wait.ready || time_left(&wait) <= 0) return wait.ready;
    }
}
