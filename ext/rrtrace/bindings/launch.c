/* Starts a collector process, as Rrtrace::Collector calls it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "bindings/bindings.h"
#include "bindings/socket.h"
#include "platform/channel.h"
#include "platform/clock.h"
#include "platform/process.h"
#include "trace/format/file.h"
#include "vm/errors.h"
#include "vm/waits.h"

static const int64_t CLAIM_PATIENCE = 2000 * RR_MS, STATUS_PATIENCE = 30000 * RR_MS;

enum { MOST_ARGUMENTS = 16 };
enum { LISTENER, OUTPUT, FOLLOW, STATUS_WRITE, PASSED, STATUS_READ = PASSED, HOLD, FDS };

/* The collector of a trace that has just been stopped may need a moment to let go. */
static int claim_patiently(const char *output, rr_error *error) {
    for (int64_t began = rr_clock_monotonic_ns();; rr_vm_sleep(2 * RR_MS)) {
        int fd = rr_file_claim(output, error);
        if (fd >= 0 || errno != EWOULDBLOCK || rr_clock_monotonic_ns() - began > CLAIM_PATIENCE) return fd;
    }
}

/* It waits before it holds any. */
static bool open_descriptors(int fds[FDS], const char *output, rr_address *address, rr_error *error) {
    fds[OUTPUT] = claim_patiently(output, error);
    if (fds[OUTPUT] < 0) return false;
    fds[FOLLOW] = open(output, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fds[FOLLOW] < 0) return rr_fail_errno(error, "cannot read %s", output);
    int status[2];
    if (!rr_process_pipe(status)) return rr_fail_errno(error, "cannot make a pipe");
    fds[STATUS_READ] = status[0];
    fds[STATUS_WRITE] = status[1];
    fds[LISTENER] = rr_channel_listen(address, error);
    if (fds[LISTENER] >= 0) fds[HOLD] = rr_channel_connect(address->text, error);
    return fds[HOLD] >= 0;
}

static bool start(char *const argv[], const int fds[FDS], bool anchored, rr_error *error) {
    const int passed[] = {fds[LISTENER], fds[OUTPUT], fds[FOLLOW], fds[STATUS_WRITE], STDERR_FILENO};
    return rr_process_launch(argv, passed, anchored ? PASSED + 1 : PASSED, error);
}

static void close_all(int *fds, size_t count) {
    for (size_t at = 0; at < count; at++) {
        if (fds[at] >= 0) close(fds[at]);
        fds[at] = -1;
    }
}

typedef struct {
    rr_kept_fd status, hold;
    VALUE socket;
} launching;

static VALUE read_status(VALUE data) {
    launching *job = (launching *)data;
    char text[512];
    bool ready = rr_vm_await(&job->status, POLLIN, STATUS_PATIENCE);
    ssize_t size = ready ? read(job->status.fd, text, sizeof text) : 0;
    VALUE status = rb_utf8_str_new(text, RR_MAX(size, 0));
    *rr_socket_fd(job->socket) = job->hold;
    job->hold.fd = -1;
    return status;
}

/* After an interrupt, the collector finds that nobody holds it, and ends. */
static VALUE let_go(VALUE data) {
    launching *job = (launching *)data;
    rr_kept_fd_close(&job->status);
    rr_kept_fd_close(&job->hold);
    return Qnil;
}

/* Returns the collector's status ("ok" and any address for a browser, why not, or "" if it died), its
 * address, and a Native::Socket that keeps it waiting until the caller closes it. An `anchored` one also gets
 * our stderr. */
static VALUE launch(VALUE self, VALUE command, VALUE output, VALUE anchored) {
    (void)self;
    Check_Type(command, T_ARRAY);
    char *argv[MOST_ARGUMENTS + 1] = {0};
    volatile VALUE words[MOST_ARGUMENTS]; /* on the stack, the GC does not move them during the wait */
    for (long at = 0; at < RR_MIN(RARRAY_LEN(command), MOST_ARGUMENTS); at++) {
        words[at] = RARRAY_AREF(command, at);
        argv[at] = StringValueCStr(words[at]);
    }
    const char *path = StringValueCStr(output);
    VALUE socket = rr_socket_new();

    int fds[FDS] = {-1, -1, -1, -1, -1, -1};
    rr_address address;
    rr_error error;
    if (!open_descriptors(fds, path, &address, &error) || !start(argv, fds, RTEST(anchored), &error)) {
        close_all(fds, FDS);
        rr_raise(&error);
    }
    close_all(fds, PASSED);
    RB_GC_GUARD(output);
    launching job = {rr_keep_fd(fds[STATUS_READ]), rr_keep_fd(fds[HOLD]), socket};
    VALUE status = rb_ensure(read_status, (VALUE)&job, let_go, (VALUE)&job);
    return rb_ary_new_from_args(3, status, rb_utf8_str_new_cstr(address.text), socket);
}

/* Tells the collector, over the connection that holds it, that no process will come. */
static VALUE cancel_launch(VALUE self, VALUE hold) {
    rr_channel_send_done(rr_kept_fd_get(rr_socket_fd(hold)));
    return self;
}

void rr_define_launch(VALUE native) {
    rb_define_singleton_method(native, "launch", launch, 3);
    rb_define_singleton_method(native, "cancel_launch", cancel_launch, 1);
}
