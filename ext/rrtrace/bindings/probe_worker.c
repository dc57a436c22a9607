/* Asks the process that adds probes to a file. It is no child of the program, and the program's other threads
 * and its signal handlers run while it works. No fiber scheduler does, as none would while Ruby compiled the
 * file. */
#include <errno.h>
#include <poll.h>
#include <ruby.h>
#include <ruby/thread.h>
#include <unistd.h>

#include "bindings/bindings.h"
#include "platform/channel.h"
#include "platform/clock.h"
#include "platform/kept_fd.h"
#include "platform/process.h"

enum { LARGEST_REPLY = 256 << 20, WORKER_PATIENCE_MS = 60000, MOST_WORKER_ARGUMENTS = 15, MOST_WORKERS = 4 };

/* An exchange has a worker to itself, so no reply can reach another. There is no lock, which a signal handler
 * that loads a file could not take. */
typedef struct {
    rr_kept_fd socket;
    pid_t serves; /* a forked child needs its own */
    bool busy;
} worker;

typedef struct {
    VALUE command, request, reply;
    pid_t process;
    worker *worker;
} exchange;

static worker workers[MOST_WORKERS];

static worker *take_worker(pid_t process) {
    for (worker *each = workers; each < workers + MOST_WORKERS; each++) {
        if (each->serves != process) {
            if (each->serves) rr_kept_fd_close(&each->socket);
            *each = (worker){.socket = {.fd = -1}, .serves = process};
        }
        if (each->busy) continue;
        each->busy = true;
        return each;
    }
    return NULL;
}

static bool launch_worker(const exchange *job) {
    VALUE words[MOST_WORKER_ARGUMENTS];
    char *argv[MOST_WORKER_ARGUMENTS + 1] = {0};
    for (long at = 0; at < RARRAY_LEN(job->command) && at < MOST_WORKER_ARGUMENTS; at++) {
        words[at] = rb_ary_entry(job->command, at);
        argv[at] = StringValueCStr(words[at]);
    }
    rr_kept_fd_close(&job->worker->socket);
    int ends[2];
    if (!rr_channel_pair(ends)) return false;
    rr_error error;
    bool launched = rr_process_launch(argv, &ends[1], 1, &error);
    close(ends[1]);
    job->worker->socket = rr_keep_fd(ends[0]);
    return launched;
}

/* It wakes now and then, in case the program has closed the descriptor. */
static void *poll_briefly(void *wanted) {
    poll(wanted, 1, 1000);
    return NULL;
}

/* While it waits, the program runs, and may raise here, fork, or close the socket. */
static bool transfer(const exchange *job, short direction, void *bytes, size_t size) {
    int64_t deadline = rr_clock_monotonic_ns() + WORKER_PATIENCE_MS * RR_MS;
    for (size_t done = 0; done < size;) {
        int fd = job->process == getpid() ? rr_kept_fd_get(&job->worker->socket) : -1;
        if (fd < 0) return false;
        char *at = (char *)bytes + done;
        ssize_t moved = direction == POLLOUT ? rr_channel_send(fd, at, size - done)
                                             : rr_channel_read(fd, at, size - done);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0 || (errno != EAGAIN && errno != EINTR) || rr_clock_monotonic_ns() > deadline)
            return false;
        else
            rb_thread_call_without_gvl(poll_briefly, &(struct pollfd){fd, direction, 0}, RUBY_UBF_IO, NULL);
    }
    return true;
}

/* Each message is its size and then its bytes. */
static bool converse(exchange *job) {
    uint32_t size = (uint32_t)RSTRING_LEN(job->request);
    if (!transfer(job, POLLOUT, &size, sizeof size) ||
        !transfer(job, POLLOUT, RSTRING_PTR(job->request), size) ||
        !transfer(job, POLLIN, &size, sizeof size) || size > LARGEST_REPLY)
        return false;
    VALUE reply = rb_str_new(NULL, size);
    if (transfer(job, POLLIN, RSTRING_PTR(reply), size)) job->reply = reply;
    RB_GC_GUARD(reply);
    return !NIL_P(job->reply);
}

/* A worker leaves when it is idle, so a failure of an old one is tried again. */
static VALUE run_exchange(VALUE data) {
    exchange *job = (exchange *)data;
    if (!converse(job) && job->process == getpid() && launch_worker(job)) converse(job);
    return job->reply;
}

/* A reply that is still to come must never be read. */
static VALUE release_worker(VALUE data) {
    const exchange *job = (const exchange *)data;
    if (job->process != getpid()) return Qnil;
    if (NIL_P(job->reply)) rr_kept_fd_close(&job->worker->socket);
    job->worker->busy = false;
    return Qnil;
}

/* The reply, or nil. */
static VALUE ask_worker(VALUE self, VALUE command, VALUE request) {
    (void)self;
    StringValue(request);
    Check_Type(command, T_ARRAY);
    exchange job = {.command = command, .request = request, .reply = Qnil};
    int64_t deadline = rr_clock_monotonic_ns() + WORKER_PATIENCE_MS * RR_MS;
    while (!(job.worker = take_worker(job.process = getpid()))) {
        if (rr_clock_monotonic_ns() > deadline) return Qnil;
        rb_thread_wait_for((struct timeval){.tv_usec = 5000});
    }
    return rb_ensure(run_exchange, (VALUE)&job, release_worker, (VALUE)&job);
}

void rr_define_probe_worker(VALUE native) {
    rb_define_singleton_method(native, "ask_worker", ask_worker, 2);
}
