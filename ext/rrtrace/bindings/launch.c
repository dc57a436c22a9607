/* Starts a collector process, as Rrtrace::Collector calls it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include "bindings/bindings.h"
#include "platform/channel.h"
#include "platform/process.h"
#include "trace/format/file.h"
#include "vm/errors.h"

enum { MOST_ARGUMENTS = 16, STATUS_TIMEOUT_MS = 30000 };
enum { LISTENER, OUTPUT, FOLLOW, STATUS_WRITE, PASSED, STATUS_READ = PASSED, HOLD, FDS };

static bool open_descriptors(int fds[FDS], const char *output, rr_address *address, rr_error *error) {
    fds[OUTPUT] = rr_file_claim(output, error);
    if (fds[OUTPUT] < 0) return false;
    fds[FOLLOW] = open(output, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fds[FOLLOW] < 0) return rr_fail_errno(error, "cannot read %s", output);
    int status[2];
    if (pipe(status) != 0) return rr_fail_errno(error, "cannot make a pipe");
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

static VALUE read_status(int fd) {
    char text[512];
    int ready;
    do ready = poll(&(struct pollfd){fd, POLLIN, 0}, 1, STATUS_TIMEOUT_MS);
    while (ready < 0 && errno == EINTR);
    ssize_t size = ready == 1 ? read(fd, text, sizeof text) : 0;
    return rb_utf8_str_new(text, RR_MAX(size, 0));
}

/* Returns the collector's status ("ok", why not, or "" if it died), its address, and the descriptor of a
 * connection that keeps it waiting until the caller closes it. An `anchored` one also gets our stderr. */
static VALUE launch(VALUE self, VALUE command, VALUE output, VALUE anchored) {
    (void)self;
    Check_Type(command, T_ARRAY);
    char *argv[MOST_ARGUMENTS + 1] = {0};
    VALUE words[MOST_ARGUMENTS];
    for (long at = 0; at < RR_MIN(RARRAY_LEN(command), MOST_ARGUMENTS); at++) {
        words[at] = RARRAY_AREF(command, at);
        argv[at] = StringValueCStr(words[at]);
    }
    const char *path = StringValueCStr(output);

    int fds[FDS] = {-1, -1, -1, -1, -1, -1};
    rr_address address;
    rr_error error;
    if (!open_descriptors(fds, path, &address, &error) || !start(argv, fds, RTEST(anchored), &error)) {
        close_all(fds, FDS);
        rr_raise(&error);
    }
    close_all(fds, PASSED);
    VALUE status = read_status(fds[STATUS_READ]);
    close(fds[STATUS_READ]);
    return rb_ary_new_from_args(3, status, rb_utf8_str_new_cstr(address.text), INT2FIX(fds[HOLD]));
}

/* Tells the collector, over the connection that holds it, that no process will come. */
static VALUE cancel_launch(VALUE self, VALUE hold) {
    rr_channel_send_done(NUM2INT(hold));
    return self;
}

void rr_define_launch(VALUE native) {
    rb_define_singleton_method(native, "launch", launch, 3);
    rb_define_singleton_method(native, "cancel_launch", cancel_launch, 1);
}
