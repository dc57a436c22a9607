/* What loading a file with probes needs from the system. It is in C so that the program cannot tell: no stub
 * of File applies, no exception is raised, no fiber scheduler runs, and the worker is no child of the
 * program. Like Ruby's own compiler, it keeps the GVL throughout. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <ruby.h>
#include <ruby/encoding.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/crc32.h"
#include "bindings/bindings.h"
#include "capture/context.h"
#include "methods/filter.h"
#include "platform/kept_fd.h"
#include "platform/process.h"

/* Exported for the coverage extension. Unlike Coverage.running?, it also tells of a set-up that is paused. */
VALUE rb_get_coverages(void);

enum { LARGEST_FILE = 256 << 20, WORKER_PATIENCE_MS = 60000, MOST_WORKER_ARGUMENTS = 15 };

/* The string comes first, so that a failed allocation leaks no descriptor. */
static VALUE read_whole(VALUE path, off_t largest, bool must_be_private) {
    const char *name = StringValueCStr(path);
    struct stat status;
    if (stat(name, &status) != 0 || !S_ISREG(status.st_mode)) return Qnil;
    if (status.st_size > largest) return Qfalse;
    VALUE bytes = rb_str_buf_new(status.st_size + 1);
    ssize_t expected = status.st_size;
    int fd = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return Qnil;
    bool trusted = !must_be_private || (fstat(fd, &status) == 0 && status.st_uid == geteuid() &&
                                        !(status.st_mode & (S_IWGRP | S_IWOTH)));
    bool whole = trusted && read(fd, RSTRING_PTR(bytes), (size_t)expected + 1) == expected;
    close(fd);
    if (!whole) return Qnil;
    rb_str_set_len(bytes, expected);
    return bytes;
}

static VALUE read_source(VALUE self, VALUE path, VALUE largest) {
    (void)self;
    return read_whole(path, NUM2LONG(largest), false);
}

/* Ruby does not check compiled code, and damaged code can crash it. */
static VALUE read_cached(VALUE self, VALUE path) {
    (void)self;
    VALUE bytes = read_whole(path, LARGEST_FILE, true);
    uint32_t crc;
    if (!RTEST(bytes) || RSTRING_LEN(bytes) < (long)sizeof crc) return Qnil;
    long size = RSTRING_LEN(bytes) - (long)sizeof crc;
    memcpy(&crc, RSTRING_PTR(bytes) + size, sizeof crc);
    rb_str_set_len(bytes, size);
    return crc == rr_crc32(0, RSTRING_PTR(bytes), (size_t)size) ? bytes : Qnil;
}

static VALUE checksum(VALUE self, VALUE bytes) {
    (void)self;
    StringValue(bytes);
    return UINT2NUM(rr_crc32(0, RSTRING_PTR(bytes), (size_t)RSTRING_LEN(bytes)));
}

static VALUE real_path(VALUE self, VALUE path) {
    (void)self;
    char real[PATH_MAX];
    return realpath(StringValueCStr(path), real) ? rb_enc_str_new_cstr(real, rb_enc_get(path)) : path;
}

static VALUE filter_keeps_p(VALUE self, VALUE path) {
    (void)self;
    return rr_filter_keeps(StringValueCStr(path)) ? Qtrue : Qfalse;
}

static VALUE main_ractor_p(VALUE self) {
    (void)self;
    return rr_in_main_ractor() ? Qtrue : Qfalse;
}

static VALUE coverage_p(VALUE self) {
    (void)self;
    return RTEST(rb_get_coverages()) ? Qtrue : Qfalse;
}

static rr_kept_fd worker = {.fd = -1};
static pid_t worker_serves; /* a forked child needs one of its own */

static bool launch_worker(char *const argv[]) {
    rr_kept_fd_close(&worker);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0) return false;
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    rr_error error;
    bool launched = rr_process_launch(argv, &ends[1], 1, &error);
    close(ends[1]);
    worker = rr_keep_fd(ends[0]);
    worker_serves = getpid();
    return launched;
}

static bool transfer(short direction, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        char *at = (char *)bytes + done;
        ssize_t moved = direction == POLLOUT ? send(worker.fd, at, size - done, MSG_NOSIGNAL)
                                             : recv(worker.fd, at, size - done, 0);
        if (moved > 0)
            done += (size_t)moved;
        else if (moved == 0 || (errno != EAGAIN && errno != EINTR) ||
                 poll(&(struct pollfd){worker.fd, direction, 0}, 1, WORKER_PATIENCE_MS) == 0)
            return false;
    }
    return true;
}

/* Each message is its size and then its bytes. */
static VALUE exchange(VALUE request) {
    uint32_t size = (uint32_t)RSTRING_LEN(request);
    if (!transfer(POLLOUT, &size, sizeof size) || !transfer(POLLOUT, RSTRING_PTR(request), size) ||
        !transfer(POLLIN, &size, sizeof size) || size > LARGEST_FILE)
        return Qnil;
    VALUE reply = rb_str_new(NULL, size);
    return transfer(POLLIN, RSTRING_PTR(reply), size) ? reply : Qnil;
}

/* The reply, or nil. The worker leaves when it is idle, so a failure of an old one is tried again. */
static VALUE ask_worker(VALUE self, VALUE command, VALUE request) {
    (void)self;
    StringValue(request);
    Check_Type(command, T_ARRAY);
    VALUE reply = rr_kept_fd_get(&worker) >= 0 && worker_serves == getpid() ? exchange(request) : Qnil;
    if (!NIL_P(reply)) return reply;
    VALUE words[MOST_WORKER_ARGUMENTS];
    char *argv[MOST_WORKER_ARGUMENTS + 1] = {0};
    for (long at = 0; at < RARRAY_LEN(command) && at < MOST_WORKER_ARGUMENTS; at++) {
        words[at] = rb_ary_entry(command, at);
        argv[at] = StringValueCStr(words[at]);
    }
    if (launch_worker(argv)) reply = exchange(request);
    if (NIL_P(reply)) rr_kept_fd_close(&worker);
    return reply;
}

void rr_define_probe_loader(VALUE native) {
    rb_ext_ractor_safe(true);
    rb_define_singleton_method(native, "main_ractor?", main_ractor_p, 0);
    rb_ext_ractor_safe(false);
    rb_define_singleton_method(native, "read_source", read_source, 2);
    rb_define_singleton_method(native, "read_cached", read_cached, 1);
    rb_define_singleton_method(native, "checksum", checksum, 1);
    rb_define_singleton_method(native, "real_path", real_path, 1);
    rb_define_singleton_method(native, "filter_keeps?", filter_keeps_p, 1);
    rb_define_singleton_method(native, "coverage?", coverage_p, 0);
    rb_define_singleton_method(native, "ask_worker", ask_worker, 2);
}
